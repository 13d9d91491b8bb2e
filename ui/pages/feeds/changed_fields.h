#pragma once

#include "core/engine/dedupe/ledger/ledger.h"
#include "ui/pages/feeds/feed_table_model.h"
#include "ui/widgets/card.h"

class QPushButton;

namespace weir::ui {

class Table;

/// The fields that changed most in one arrival. It names one that changes in every row.
class ChangedFields : public Card
{
    Q_OBJECT

public:
    ChangedFields();

    void showArrival(const ledger::Arrival &arrival, const std::vector<std::string> &ignored);
    /// As the tables have it: without the pointer's first slash.
    static QString nameOfField(const std::string &pointer);

signals:
    void ignoreWanted(const std::string &pointer);

private:
    std::string chosenPointer() const;
    void updateButton();

    std::vector<ledger::FieldCount> m_fields;
    std::vector<std::string> m_ignored;
    QList<QStringList> m_rows;
    bool m_hasCulprit = false;
    FeedTableModel m_model;
    QLabel *m_culprit;
    Table *m_table;
    QPushButton *m_ignore;
};

} // namespace weir::ui
