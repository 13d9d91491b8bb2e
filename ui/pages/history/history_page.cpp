#include "ui/pages/history/history_page.h"

#include "core/bus/dialect/places.h"
#include "core/operations/deadletters/history/export.h"
#include "core/operations/deadletters/history/finding.h"
#include "core/support/text.h"
#include "ui/dialogs/preview_dialog.h"
#include "ui/live/console.h"
#include "ui/live/job_board.h"
#include "ui/pages/dead_letters/job_strips.h"
#include "ui/theme/figures.h"
#include "ui/theme/icons.h"
#include "ui/widgets/card.h"
#include "ui/widgets/commands.h"
#include "ui/widgets/file_choice.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table.h"

#include <QAction>
#include <QLineEdit>

namespace weir::ui {
namespace {

using namespace deadletters;

constexpr qsizetype mostJobs = 1000;
constexpr qsizetype mostItems = 2000;

struct ItemRows
{
    QList<QStringList> rows;
    std::int64_t matching = 0;
};

/// What did not go through comes first, since that is what one looks for.
Result<ItemRows> readItems(const workspace::Workspace &workspace, const JobRecord &job,
                           const std::string &search, const std::stop_token &stop)
{
    ItemRows result;
    QList<QStringList> done;
    WEIR_ASSIGN(const Journal journal, Journal::open(workspace));
    WEIR_TRY(journal.items(job.id, [&](const Item &item) {
        const std::string sequence = dialect::sequenceText(item.position.sequence);
        if (!mentions(journal, job, item, search))
            return !stop.stop_requested();
        ++result.matching;
        const bool isRemarkable = item.state > Item::State::Done || !item.note.empty();
        if (QList<QStringList> &rows = isRemarkable ? result.rows : done; rows.size() < mostItems)
            rows.append({qt(sequence), cellText(item.name.empty() ? item.messageId : item.name),
                         qt(nameOf(item.state)), clockText(item.changed),
                         item.note.empty() && !item.newId.empty()
                             ? HistoryPage::tr("To %1 as %2")
                                   .arg(cellText(item.destination), cellText(item.newId))
                             : cellText(item.note)});
        return !stop.stop_requested();
    }));
    result.rows = (result.rows + done).mid(0, mostItems);
    return result;
}

} // namespace

HistoryPage::HistoryPage(Console &console)
    : m_console(console), m_jobTable(new Table(tr("Jobs"), &m_jobModel)),
      m_itemTable(new Table(tr("Messages of the job"), &m_itemModel)), m_items(new Card({})),
      m_search(makeSearchField(tr("Key, id or outcome"))), m_note(makeParagraph("muted", "note")),
      m_problem(makeBanner("problem")), m_notice(makeBanner("notice"))
{
    makeActions();
    m_search->setFixedWidth(320);
    auto *jobs = new Card(tr("Jobs on this bus, from this data folder"));
    jobs->addContent(m_jobTable);
    m_items->addAside(m_search);
    m_items->addContent(m_note, 0);
    m_items->addContent(m_itemTable);
    auto *strips = new JobStrips(console.jobs());
    setLayout(makeColumn({strips,
                          m_problem,
                          m_notice,
                          {makeSplitter({jobs, m_items}, {800, 1200}, Qt::Vertical), 1}},
                         {.margins = pageMargins, .spacing = 10}));

    connect(strips, &JobStrips::historyWanted, this, &HistoryPage::reveal);
    connect(&console.jobs(), &JobBoard::jobEnded, this, &HistoryPage::refresh);
    connect(m_search, &QLineEdit::textChanged, this, &HistoryPage::showCurrent);
    connect(m_jobTable->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex &index) {
                m_currentId = index.isValid() ? m_jobs[index.row()].id : m_currentId;
                showCurrent();
            });
    showJobs({});
    m_jobTable->setEmptyText(tr("Reading…"));
    m_itemTable->setEmptyText(tr("Select a job to see what became of each of its messages."));
    m_jobTable->setColumnWidths({50, 190, 150, 340, 100});
    m_itemModel.setTable({tr("Sequence"), tr("Message"), tr("Outcome"),
                          tr("Time, %1").arg(zoneName()), tr("Details")});
    m_itemTable->setColumnWidths({90, 280, 90, 90});
}

void HistoryPage::makeActions()
{
    m_resume = makeAction(this, {"resume", tr("Resume"), icon("start")}, [this] {
        m_resume->setEnabled(false);
        m_skipTrial->setEnabled(false);
        m_console.jobs().resume(*current());
    });
    m_skipTrial = makeAction(this, {"skipTrial", tr("Skip the trial"), icon("step")}, [this] {
        m_resume->setEnabled(false);
        m_skipTrial->setEnabled(false);
        m_console.jobs().resumeWithoutTrial(*current());
    });
    m_skipTrial->setToolTip(tr("Resume, and send all that are left"));
    m_restore = makeAction(this, {"restore", tr("Restore…"), icon("replay")}, [this] {
        (new PreviewDialog(m_console, {.action = Action::Restore, .restoredJob = m_currentId}, {},
                           this))
            ->open();
    });
    m_export = makeAction(this, {"exportHistory", tr("Export…"), icon("send")}, [this] {
        chooseFileToSave(this, tr("Export the history"), "history.csv",
                         {tr("CSV for a spreadsheet (*.csv)"), tr("JSON Lines (*.jsonl)")},
                         [this](const QString &path) { exportTo(path); });
    });
}

QWidget *HistoryPage::makeToolbar()
{
    return makeButtonRow({m_resume, m_skipTrial, m_restore, m_export});
}

void HistoryPage::reveal(std::int64_t job)
{
    m_currentId = job;
    refresh();
}

void HistoryPage::refresh()
{
    m_jobReader.start(
        [workspace = m_console.workspace()](const std::stop_token &) {
            return Journal::open(*workspace).and_then([](const Journal &journal) {
                return journal.jobs(mostJobs);
            });
        },
        [this](const Result<std::vector<JobRecord>> &jobs) { showJobs(jobs); });
}

void HistoryPage::showEvent(QShowEvent *)
{
    setBanner(m_notice, {});
    refresh();
}

const JobRecord *HistoryPage::current() const
{
    const auto job = std::ranges::find(m_jobs, m_currentId, &JobRecord::id);
    return job == m_jobs.end() ? nullptr : &*job;
}

void HistoryPage::showJobs(const Result<std::vector<JobRecord>> &jobs)
{
    m_jobs = jobs.value_or(std::vector<JobRecord>());
    setBanner(m_problem, problemText(jobs));
    QList<QStringList> rows;
    for (const JobRecord &job : m_jobs)
        rows.append({QString::number(job.id), timeText(job.began), cellText(job.who),
                     cellText(titleOf(job.request)), qt(nameOf(job.state)),
                     job.request.action == Action::Change ? QString() : qt(job.counts.summary())});
    m_jobModel.setTable(
        {tr("Job"), tr("Began"), tr("Who"), tr("What"), tr("State"), tr("Messages")}, rows);
    m_jobTable->setEmptyText(jobs ? tr("No job has run yet. Each job on messages, and each change "
                                       "to an entity, is recorded here.")
                                  : tr("The history could not be read. F5 tries again."));
    m_export->setEnabled(!m_jobs.empty());
    m_jobTable->selectRow(current() ? int(current() - m_jobs.data()) : 0);
    showCurrent();
}

void HistoryPage::showCurrent()
{
    const JobRecord *job = current();
    m_resume->setEnabled(job && job->canResume());
    m_skipTrial->setEnabled(job && job->resumesWithTrial());
    m_restore->setEnabled(job && job->restorable > 0);
    if (!job) {
        m_items->setHeading(tr("Messages"));
        m_note->hide();
        return;
    }
    QStringList notes;
    if (job->request.action == Action::Replay && job->counts.done > 0)
        notes << (job->usedTransactions ? tr("In transactions.") : tr("Without transactions."));
    if (!job->request.edit.isEmpty())
        notes << tr("Edited: %1.").arg(qt(job->request.edit.summary()));
    if (job->request.removes() && job->restorable < job->counts.done)
        notes << tr("%1 taken by a restore.").arg(countText(job->counts.done - job->restorable));
    setBanner(m_note, (notes << qt(job->note)).join(' ').trimmed());
    m_itemReader.start(
        [workspace = m_console.workspace(), record = *job,
         search = caseFolded(m_search->text().trimmed().toStdString())](
            const std::stop_token &stop) { return readItems(*workspace, record, search, stop); },
        [this, id = job->id, hasNone = job->counts.selected == 0](const Result<ItemRows> &result) {
            const auto [rows, matching] = result.value_or(ItemRows());
            m_itemModel.setRows(rows);
            m_itemTable->setEmptyText(!result   ? qt(result.error().message)
                                      : hasNone ? tr("This job had no messages.")
                                                : tr("No message matches. Esc clears the search."));
            m_items->setHeading(
                rows.size() < matching
                    ? tr("Job %1: %2 of %3")
                          .arg(id)
                          .arg(countText(rows.size()), countText(matching, "message"))
                    : tr("Job %1: %2").arg(id).arg(countText(matching, "message")));
        });
}

void HistoryPage::exportTo(const QString &path)
{
    m_exporter.start(
        [workspace = m_console.workspace(),
         file = path.toStdString()](const std::stop_token &) -> Result<> {
            WEIR_ASSIGN(const Journal journal, Journal::open(*workspace));
            WEIR_ASSIGN(std::vector<JobRecord> jobs, journal.jobs());
            std::ranges::reverse(jobs);
            return exportHistory(journal, jobs, file);
        },
        [this, path](const Result<> &outcome) {
            setBanner(m_notice, outcome ? tr("Exported the history to %1.").arg(path) : QString());
            setBanner(m_problem, problemText(outcome));
        });
}

} // namespace weir::ui
