#pragma once

#include "ui/live/background_task.h"
#include "ui/pages/feeds/feed_table_model.h"
#include "ui/pages/feeds/ledger_lookup.h"
#include "ui/widgets/card.h"

class QPushButton;

namespace weir::ui {

class Table;

/// The changes that a query finds, a row for each field. More are read as they are scrolled to.
class ChangeList : public Card
{
    Q_OBJECT

public:
    ChangeList();

    /// It reads again when the arrivals' counts move, unless it is in use.
    void showChanges(const KeyLookup &way, const ledger::Query &query,
                     std::span<const ledger::Arrival> arrivals);
    /// The user has selected a row or scrolled.
    bool isInUse() const;
    /// The next `showChanges` reads, whatever it is given.
    void outdate() { m_isOutdated = true; }

signals:
    void keyWanted(const std::string &stage, const weir::dedupe::Key &key);

private:
    void addCommands();
    void read(const std::string &after);
    void readMore();
    void append(const ledger::Page &page);
    void showSummary();
    void exportTo(const QString &path);

    KeyLookup m_way;
    ledger::Query m_query;
    std::int64_t m_total = 0; ///< As the counts have it, whatever is searched for.
    std::int64_t m_held = 0;
    bool m_isOutdated = true;
    bool m_hasNews = false;
    std::string m_next;
    std::int64_t m_listed = 0;
    std::vector<std::string> m_keys; ///< One for each row.
    FeedTableModel m_model;
    QLabel *m_summary;
    QLabel *m_report;
    QLabel *m_remark;
    QPushButton *m_export;
    Table *m_table;
    BackgroundTask m_reading;
    BackgroundTask m_exporting;
};

} // namespace weir::ui
