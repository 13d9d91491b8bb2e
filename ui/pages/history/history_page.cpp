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

std::string rowKeyOf(const JobRecord &job)
{
    return job.elsewhere ? identityOf(job) : std::to_string(job.id);
}

/// "vm, d1" for "vm:/home/ops/d1", as engines are named. The pane below has all of it.
QString shortDeskText(const std::string &where)
{
    const QString text = cellText(where);
    return text.contains(':') && text.contains('/')
               ? HistoryPage::tr("%1, %2").arg(text.section(':', 0, 0), text.section('/', -1))
               : text;
}

/// Another desk tells of its transactions only in its last entry.
bool isModeKnown(const JobRecord &job)
{
    return job.state != JobRecord::State::Running
           && !(job.elsewhere && job.state == JobRecord::State::Interrupted);
}

QStringList jobRowOf(const JobRecord &job)
{
    const bool isPaused =
        job.elsewhere && job.elsewhere->isPaused && job.state == JobRecord::State::Running;
    return {job.elsewhere ? missingFigure : QString::number(job.id),
            timeText(job.began, "yyyy-MM-dd HH:mm:ss"),
            cellText(job.who),
            cellText(titleOf(job.request)),
            isPaused ? HistoryPage::tr("paused") : qt(nameOf(job.state)),
            job.request.action == Action::Change ? QString() : qt(job.counts.summary()),
            job.elsewhere ? shortDeskText(job.where) : HistoryPage::tr("Here"),
            cellText(job.request.operatorNote)};
}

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
      m_problem(makeBanner("problem")), m_notice(makeBanner("notice")),
      m_underWay(makeParagraph("caution", "jobsUnderWay")), m_reach(makeParagraph("muted", "reach"))
{
    makeActions();
    m_search->setFixedWidth(320);
    auto *jobs = new Card(tr("Jobs on this bus"));
    jobs->addContent(m_underWay, 0);
    jobs->addContent(m_jobTable);
    jobs->addContent(m_reach, 0);
    m_items->addAside(m_search);
    m_items->addContent(m_note, 0);
    m_items->addContent(m_itemTable);
    auto *strips = new JobStrips(console.jobs());
    setLayout(makeColumn({strips,
                          m_problem,
                          m_notice,
                          {makeSplitter({jobs, m_items}, {1100, 900}, Qt::Vertical), 1}},
                         {.margins = pageMargins, .spacing = 10}));

    connect(strips, &JobStrips::historyWanted, this, &HistoryPage::reveal);
    connect(&console.jobs(), &JobBoard::jobEnded, this, &HistoryPage::refresh);
    connect(&console.jobs(), &JobBoard::changed, this, &HistoryPage::followNewJob);
    connect(m_search, &QLineEdit::textChanged, this, &HistoryPage::showCurrent);
    connect(m_jobTable->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex &index) {
                m_currentKey = index.isValid() ? rowKeyOf(m_jobs[index.row()]) : m_currentKey;
                m_isChosen = m_isChosen || (index.isValid() && !m_isFilling);
                showCurrent();
            });
    showJobs();
    m_jobTable->setEmptyText(tr("Reading…"));
    m_itemTable->setEmptyText(tr("Select a job to see what became of each of its messages."));
    m_jobTable->setColumnWidths({50, 160, 110, 250, 90, 130, 110});
    m_jobTable->packRows();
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
        (new PreviewDialog(m_console, {.action = Action::Restore, .restoredJob = current()->id}, {},
                           this))
            ->open();
    });
    m_export = makeAction(this, {"exportHistory", tr("Export…"), icon("send")}, [this] {
        chooseFileToSave(this, tr("Export this desk's history"), "history.csv",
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
    m_currentKey = std::to_string(job);
    m_isChosen = true;
    refresh();
}

void HistoryPage::followNewJob()
{
    for (const JobBoard::Entry &entry : m_console.jobs().entries()) {
        if (!entry.isRunning || entry.ticket <= m_newestTicket)
            continue;
        m_newestTicket = entry.ticket;
        m_isChosen = std::to_string(entry.status.job.id) == m_currentKey; // It has been resumed.
    }
}

void HistoryPage::refresh()
{
    m_jobReader.start(
        [workspace = m_console.workspace()](const std::stop_token &) {
            return Journal::open(*workspace).and_then([](const Journal &journal) {
                return journal.jobs(mostJobs);
            });
        },
        [this](const Result<std::vector<JobRecord>> &jobs) {
            m_own = jobs;
            showJobs();
        });
    // Apart, so that this desk's jobs never wait for the bus.
    m_teamReader.start(
        [workspace = m_console.workspace()](const std::stop_token &stop) {
            return TeamView::read(*workspace, TeamView::Scope::WithJobs, stop);
        },
        [this](const TeamView &team) {
            const bool matters = !team.jobs.empty() || !m_team.jobs.empty();
            m_team = team;
            showReach();
            if (matters && !m_jobReader.isRunning())
                showJobs();
        });
}

void HistoryPage::showReach()
{
    const bool isAlone =
        m_team.problem && !m_team.hasFault() && !m_console.workspace()->hasChosenBus();
    setRole(m_reach, m_team.hasFault() ? "caution" : "muted");
    m_reach->setToolTip(m_team.problem && !isAlone ? plainToolTip(qt(m_team.problem->message))
                                                   : QString());
    m_reach->setText(
        isAlone ? tr("These are the jobs of this desk, on its own sandbox.")
        : m_team.problem
            ? tr("Other desks' jobs cannot be read, so some may be missing.")
            : tr("Other desks' jobs reach back 14 days, and are as of %1. F5 reads what is new.")
                  .arg(timeText(now(), "HH:mm:ss t")));
}

// A long job sinks in the list, and the selection may be far from it.
void HistoryPage::showUnderWay()
{
    constexpr int mostLines = 3;
    QStringList lines;
    for (int row = 0; row < std::ssize(m_jobs) && lines.size() < mostLines; ++row) {
        const JobRecord &job = m_jobs[row];
        if (!job.elsewhere || job.state != JobRecord::State::Running)
            continue;
        if (lines.empty())
            m_jobTable->scrollTo(m_jobModel.index(row, 0));
        lines << tr("%1 has a job under way: %2")
                     .arg(cellText(job.who), cellText(titleOf(job.request)));
    }
    setBanner(m_underWay, lines.join('\n'));
}

void HistoryPage::showEvent(QShowEvent *)
{
    setBanner(m_notice, {});
    refresh();
}

const JobRecord *HistoryPage::current() const
{
    const auto job = std::ranges::find(m_jobs, m_currentKey, rowKeyOf);
    return job == m_jobs.end() ? nullptr : &*job;
}

void HistoryPage::showJobs()
{
    m_jobs = m_team.mergedWith(m_own.value_or(std::vector<JobRecord>()), mostJobs);
    setBanner(m_problem, problemText(m_own));
    QList<QStringList> rows;
    for (const JobRecord &job : m_jobs)
        rows.append(jobRowOf(job));
    m_isFilling = true;
    m_jobModel.setTable({tr("Job"), tr("Began, %1").arg(zoneName()), tr("Who"), tr("What"),
                         tr("State"), tr("Messages"), tr("Where"), tr("Note")},
                        rows);
    showUnderWay();
    m_jobTable->setEmptyText(m_own ? tr("No job has run yet. Each job on messages, and each change "
                                        "to an entity, is recorded here.")
                                   : tr("The history could not be read. F5 tries again."));
    m_export->setEnabled(m_own && !m_own->empty());
    m_jobTable->selectRow(m_isChosen && current() ? int(current() - m_jobs.data()) : 0);
    if (const int row = m_jobTable->currentIndex().row(); row >= 0 && row < std::ssize(m_jobs))
        m_currentKey = rowKeyOf(m_jobs[row]); // The row may have stayed, with another job in it.
    m_isFilling = false;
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
    if (job->request.action == Action::Replay && job->counts.done > 0 && isModeKnown(*job))
        notes << (job->usedTransactions ? tr("In transactions.") : tr("Without transactions."));
    if (!job->request.edit.isEmpty())
        notes << tr("Edited: %1.").arg(qt(job->request.edit.summary()));
    if (!job->elsewhere && job->request.removes() && job->restorable < job->counts.done)
        notes << tr("%1 taken by a restore.").arg(countText(job->counts.done - job->restorable));
    notes << qt(job->note);
    if (!job->request.operatorNote.empty())
        notes << tr("Note: %1").arg(qt(oneLine(job->request.operatorNote, 2000)));
    setBanner(m_note, notes.join(' ').trimmed());
    if (job->elsewhere) {
        m_itemReader.abandon();
        m_itemModel.setRows({});
        m_itemTable->setEmptyText(job->counts.selected == 0
                                      ? tr("This job had no messages.")
                                      : tr("Only that desk can list, resume or restore them."));
        return m_items->setHeading(tr("At %1").arg(cellText(job->where)));
    }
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
