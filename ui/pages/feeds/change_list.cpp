#include "ui/pages/feeds/change_list.h"

#include "core/operations/feeds/export_changes.h"
#include "ui/models/message_text.h"
#include "ui/theme/figures.h"
#include "ui/widgets/file_choice.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table.h"

#include <QHeaderView>
#include <QScrollBar>

namespace weir::ui {
namespace {

constexpr int changesPerPage = 300;
constexpr int mostChangeRows = 50'000;

QString changeWord(ledger::Change change)
{
    const QStringList words{ChangeList::tr("New"), ChangeList::tr("Changed"),
                            ChangeList::tr("Deleted"), ChangeList::tr("Held")};
    return words.value(int(change));
}

/// The field, before and after.
QList<QStringList> valueRowsOf(const ledger::Entry &entry)
{
    if (!entry.fields.empty())
        return differenceRows(entry.fields);
    const QString body = entry.body ? cellText(*entry.body) : QString();
    if (entry.change == ledger::Change::Changed)
        return {QStringList{ChangeList::tr("(not known)"), {}, body}};
    return {entry.change == ledger::Change::New ? QStringList{{}, {}, body}
                                                : QStringList{{}, body, {}}};
}

} // namespace

ChangeList::ChangeList()
    : Card(tr("What changed")), m_summary(makeLabel("muted")), m_report(makeBanner("notice")),
      m_export(makeButton(tr("Export…"), "small", "exportChanges")),
      m_table(new Table(tr("Changes"), &m_model))
{
    m_model.inkedColumn = 2;
    m_model.inks = {{changeWord(ledger::Change::New), Ink::Completed},
                    {changeWord(ledger::Change::Changed), Ink::Accent},
                    {changeWord(ledger::Change::Deleted), Ink::Danger},
                    {changeWord(ledger::Change::Held), Ink::Warning}};
    m_model.setTable({tr("When, %1").arg(zoneName()), tr("Key"), tr("Change"), tr("Field"),
                      tr("Before"), tr("After")});
    m_table->packRows();
    m_table->setColumnWidths({110, 130, 84, 130, 210});
    m_summary->setObjectName("changesSummary");
    addAside(m_summary);
    addAside(m_export);
    addContent(m_report, 0);
    addContent(m_table);

    connect(m_table->verticalScrollBar(), &QScrollBar::valueChanged, this, &ChangeList::readMore);
    connect(m_table, &Table::activated, this, [this](const QModelIndex &index) {
        emit keyWanted(m_way.stage.name, {m_query.process, m_keys.at(index.row())});
    });
    connect(m_export, &QPushButton::clicked, this, [this] {
        if (m_exporting.isRunning())
            return m_exporting.requestStop();
        chooseFileToSave(this, tr("Export the changes"), "changes.csv",
                         {tr("CSV (*.csv)"), tr("JSON Lines (*.jsonl)")},
                         [this](const QString &path) { exportTo(path); });
    });
}

void ChangeList::showChanges(const KeyLookup &way, const ledger::Query &query, std::int64_t edition)
{
    const bool isSame = !m_isOutdated && way.stage.name == m_way.stage.name
                        && query.process == m_query.process && query.arrival == m_query.arrival
                        && query.change == m_query.change && query.containing == m_query.containing;
    m_way = way;
    if (isSame && (edition == m_edition || m_reading.isRunning()))
        return;
    m_hasNews =
        isSame
        && (m_table->selectionModel()->hasSelection() || m_table->verticalScrollBar()->value() > 0);
    if (m_hasNews)
        return showSummary();
    m_query = query;
    m_edition = edition;
    m_isOutdated = false;
    m_next.clear();
    if (!isSame) {
        m_model.setRows({});
        m_summary->clear();
        m_table->setEmptyText(tr("Reading…"));
        m_table->setColumnHidden(0, !query.arrival.empty());
        if (!m_exporting.isRunning())
            setBanner(m_report, {});
    }
    read({});
}

void ChangeList::read(const std::string &after)
{
    ledger::Query first = m_query;
    first.after = after;
    first.limit = changesPerPage;
    // A search may pass over many changes before it finds enough to scroll through.
    const auto work = [way = m_way, first](const std::stop_token &stop) -> Result<ledger::Page> {
        WEIR_ASSIGN(const auto reader, openLedger(way, stop));
        ledger::Page found;
        for (ledger::Query query = first;; query.after = found.next) {
            WEIR_TRY(unlessStopped(stop));
            WEIR_ASSIGN(ledger::Page page, reader->entries(query));
            std::ranges::move(page.entries, std::back_inserter(found.entries));
            found.next = page.next == query.after ? std::string() : page.next;
            if (found.next.empty() || std::ssize(found.entries) >= changesPerPage / 3)
                return found;
        }
    };
    m_reading.start(work, [this, after](const Result<ledger::Page> &page) {
        if (!page) {
            m_table->setEmptyText(tr("The changes could not be read. F5 tries again."));
            setRole(m_report, "problem");
            return setBanner(m_report, problemText(page));
        }
        if (after.empty()) {
            m_model.setRows({});
            m_keys.clear();
            m_listed = 0;
        }
        append(*page);
    });
}

void ChangeList::readMore()
{
    const QScrollBar *bar = m_table->verticalScrollBar();
    if (!m_next.empty() && !m_reading.isRunning() && m_model.rowCount() < mostChangeRows
        && bar->value() >= bar->maximum() - bar->pageStep())
        read(m_next);
}

void ChangeList::append(const ledger::Page &page)
{
    QList<QStringList> rows;
    for (const ledger::Entry &entry : page.entries) {
        const QStringList head{timeText(entry.time, "d MMM HH:mm"), cellText(entry.key),
                               changeWord(entry.change)};
        for (const QStringList &values : valueRowsOf(entry)) {
            rows.append(head + values);
            m_keys.push_back(entry.key);
        }
    }
    m_model.append(rows);
    m_listed += std::ssize(page.entries);
    m_next = page.next;
    showSummary();
    m_table->setEmptyText(
        !m_query.containing.empty() ? tr("No change contains “%1”. Esc clears the search.")
                                          .arg(cellText(m_query.containing))
        : m_query.change ? tr("There is no change of this kind. Choose “All changes” above.")
        : m_edition == 0 ? tr("Nothing changed: every row was as the stage had it.")
                         : tr("The ledger does not have these changes one by one."));
}

void ChangeList::showSummary()
{
    const QString listed = countText(m_listed, "change");
    QString text = m_next.empty() ? listed
                   : m_model.rowCount() < mostChangeRows
                       ? tr("The first %1; scroll for more").arg(listed)
                       : tr("The first %1; an export has all").arg(listed);
    if (m_hasNews)
        text = tr("%1. F5 shows newer ones").arg(text);
    m_summary->setText(text);
}

void ChangeList::exportTo(const QString &path)
{
    const auto work = [way = m_way, query = m_query,
                       file = path.toStdString()](const std::stop_token &stop) -> Result<> {
        WEIR_ASSIGN(const auto reader, openLedger(way, stop));
        WEIR_TRY(feeds::exportChanges(*reader, query, file, stop));
        return {};
    };
    m_export->setText(tr("Stop the export"));
    setRole(m_report, "notice");
    setBanner(m_report, tr("Exporting to %1…").arg(path));
    m_exporting.start(work, [this, path](const Result<> &done) {
        m_export->setText(tr("Export…"));
        setRole(m_report, done ? "notice" : "problem");
        setBanner(m_report, done ? tr("Exported to %1.").arg(path) : problemText(done));
    });
}

} // namespace weir::ui
