#pragma once

#include "core/operations/deadletters/body_change.h"
#include "ui/widgets/card.h"

#include <vector>

class QComboBox;
class QGridLayout;
class QLineEdit;

namespace weir::ui {

/// Takes the changes that are to be made in each of many bodies.
class BodyChangesCard : public Card
{
    Q_OBJECT

public:
    BodyChangesCard();

    /// Rows that are empty are left out.
    Result<std::vector<deadletters::BodyChange>> changes() const;

signals:
    void changed();

private:
    struct Row
    {
        QComboBox *kind;
        QLineEdit *target;
        QLineEdit *value;
    };

    void addRow();

    QGridLayout *m_grid;
    std::vector<Row> m_rows;
};

} // namespace weir::ui
