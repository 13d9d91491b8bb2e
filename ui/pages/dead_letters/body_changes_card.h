#pragma once

#include "core/operations/deadletters/body_change.h"
#include "ui/widgets/card.h"

#include <vector>

class QComboBox;
class QGridLayout;
class QLineEdit;
class QPushButton;

namespace weir::ui {

/// Takes the changes that are to be made in each of many bodies.
class BodyChangesCard : public Card
{
    Q_OBJECT

public:
    BodyChangesCard();

    /// Rows that are empty are left out.
    Result<std::vector<deadletters::BodyChange>> changes() const;
    /// A field has been picked, and still has the sample's value. `changes` fails meanwhile, so
    /// that a stray click cannot give that value to every letter.
    bool awaitsValue() const { return m_awaited != nullptr; }

    void focusFirstField();
    /// Puts it into the last row, or a new one if that has a value, ready for typing over.
    void pick(const QString &pointer, const QString &value);

signals:
    void changed();
    /// Enter in a row that is filled in.
    void submitted();

private:
    struct Row
    {
        QComboBox *kind;
        QLineEdit *target;
        QLineEdit *value;
    };

    void addRow();

    QGridLayout *m_grid;
    QPushButton *m_add;
    std::vector<Row> m_rows;
    QLineEdit *m_awaited = nullptr;
};

} // namespace weir::ui
