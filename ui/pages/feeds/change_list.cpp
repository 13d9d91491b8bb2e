#include "ui/pages/feeds/change_list.h"

#include "core/operations/feeds/export_changes.h"
#include "ui/models/message_text.h"
#include "ui/theme/figures.h"
#include "ui/widgets/file_choice.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QScrollBar>

namespace weir::ui {
namespace {

constexpr int changesPerPage = 300;
constexpr int mostChangeRows = 50'000;
constexpr int fieldColumn = 3;

QString changeWord(ledger::Change change)
{
    const QStringList words{ChangeList::tr("New"), ChangeList::tr("Changed"),
                            ChangeList::tr("Deleted"), ChangeList::tr("Held")};
    return words.value(int(change));
}

/// The field, before and after; or a body alone, which spans those columns.
QList<QStringList> valueRowsOf(const ledger::Entry &entry)
{
    if (!entry.fields.empty())
        return differenceRows(entry.fields);
    const QString body = entry.body ? cellText(*entry.body) : QString();
    if (entry.change == ledger::Change::Changed)
        return {QStringList{ChangeList::tr("(not known)"), {}, body}};
    return {QStringList{body}};
}

} // namespace

ChangeList::ChangeList()
    : Card(tr("What changed")), m_summary(makeLabel("muted")), m_report(makeBanner("notice")),
      m_remark(makeParagraph("muted", "bodiesRemark")),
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
    m_table->setColumnWidths({110, 130, 84, 130, 196});
    m_table->setMinimumHeight(50);
    m_remark->hide();
    m_summary->setObjectName("changesSummary");
    addAside(m_summary);
    addAside(m_export);
    addContent(m_report, 0);
    addContent(m_table);
    addContent(m_remark, 0);
    addCommands();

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

void ChangeList::addCommands()
{
    const auto add = [this](const QString &text, auto act) {
        connect(m_table->addAction(text), &QAction::triggered, this, [this, act] {
            if (m_table->currentIndex().isValid())
                act(m_table->currentIndex());
        });
    };
    add(tr("Copy the cell"), [](const QModelIndex &index) {
        QGuiApplication::clipboard()->setText(index.data().toString());
    });
    add(tr("Copy the key"), [this](const QModelIndex &index) {
        QGuiApplication::clipboard()->setText(QString::fromStdString(m_keys.at(index.row())));
    });
    add(tr("Open the key"), [this](const QModelIndex &index) { emit m_table->activated(index); });
    m_table->setContextMenuPolicy(Qt::ActionsContextMenu);
}

bool ChangeList::isInUse() const
{
    return m_table->selectionModel()->hasSelection() || m_table->verticalScrollBar()->value() > 0;
}

void ChangeList::showChanges(const KeyLookup &way, const ledger::Query &query,
                             std::span<const ledger::Arrival> arrivals)
{
    const std::int64_t total = ledger::countFor(query, arrivals);
    const std::int64_t held =
        ledger::countFor({.arrival = query.arrival, .change = ledger::Change::Held}, arrivals);
    setBanner(m_remark, qt(ledger::remarkOnBodies(query, arrivals)));
    const bool isSame = !m_isOutdated && way.stage.name == m_way.stage.name
                        && query.process == m_query.process && query.arrival == m_query.arrival
                        && query.change == m_query.change && query.containing == m_query.containing;
    m_way = way;
    if (isSame && ((total == m_total && held == m_held) || m_reading.isRunning()))
        return;
    m_hasNews = isSame && isInUse();
    if (m_hasNews)
        return showSummary();
    m_query = query;
    m_total = total;
    m_held = held;
    m_isOutdated = false;
    m_next.clear();
    if (!isSame) {
        m_table->clearSpans();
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
            m_table->clearSpans();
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
    const int first = m_model.rowCount();
    m_model.append(rows);
    for (int row = 0; row < rows.size(); ++row) {
        if (rows[row].size() == fieldColumn + 1)
            m_table->setSpan(first + row, fieldColumn, 1, 3);
    }
    m_listed += std::ssize(page.entries);
    m_next = page.next;
    showSummary();
    m_table->setEmptyText(
        !m_query.containing.empty()
            ? (m_remark->text().isEmpty()
                   ? tr("No change contains “%1”. Esc clears the search.")
                   : tr("“%1” is in none of the keys and values that the ledger has, but it lacks "
                        "some bodies. Esc clears the search."))
                  .arg(cellText(m_query.containing))
        : m_query.change ? tr("There is no change of this kind. Choose “All changes” above.")
        : m_total == 0 && m_held > 0
            ? tr("No row changed, but deletions are held. “List them” above shows the keys.")
        : m_total == 0 ? tr("Nothing changed: every row was as the stage had it.")
                       : tr("The ledger does not have these changes one by one."));
}

void ChangeList::showSummary()
{
    const QString listed =
        !m_next.empty() && m_query.containing.empty() && m_total > m_listed
            ? tr("%1 of %2").arg(countText(m_listed), countText(m_total, "change"))
            : countText(m_listed, "change");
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
    m_exporting.start(work, [this, path, remark = m_remark->text()](const Result<> &done) {
        m_export->setText(tr("Export…"));
        setRole(m_report, done ? "notice" : "problem");
        setBanner(m_report,
                  done ? tr("Exported to %1. %2").arg(path, remark).trimmed() : problemText(done));
    });
}

} // namespace weir::ui
