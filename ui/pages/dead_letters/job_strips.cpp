#include "ui/pages/dead_letters/job_strips.h"

#include "ui/live/job_board.h"
#include "ui/theme/figures.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/status_pill.h"

#include <QProgressBar>
#include <QPushButton>

namespace weir::ui {

using deadletters::JobRecord;
using Phase = deadletters::JobStatus::Phase;

class JobStrip : public QFrame
{
public:
    JobStrip(JobBoard &board, JobStrips &strips)
    {
        setProperty("role", "card");
        m_text->setObjectName("jobText");
        m_progress->setTextVisible(false);
        m_row->addWidget(m_state);
        m_row->addWidget(m_text, 1);
        m_pause =
            addButton("pauseJob", {}, [&] { board.setPaused(m_entry.ticket, !m_entry.isPaused); });
        m_cancel =
            addButton("cancelJob", JobStrips::tr("Cancel"), [&] { board.cancel(m_entry.ticket); });
        m_resume = addButton("resumeJob", JobStrips::tr("Resume"),
                             [&] { board.resume(JobRecord(m_entry.status.job)); });
        m_skipTrial = addButton("skipJobTrial", JobStrips::tr("Skip the trial"),
                                [&] { board.resumeWithoutTrial(m_entry.status.job); });
        m_skipTrial->setToolTip(JobStrips::tr("Resume, and send all that are left"));
        m_details = addButton("jobDetails", JobStrips::tr("Details"),
                              [&] { emit strips.historyWanted(m_entry.status.job.id); });
        m_dismiss = addButton("dismissJob", JobStrips::tr("Dismiss"),
                              [&] { board.dismiss(m_entry.ticket); });
        setLayout(makeColumn({m_row, m_note, m_progress}, {.margins = {10, 7, 10, 7}}));
    }

    void showEntry(const JobBoard::Entry &entry)
    {
        m_entry = entry;
        const JobRecord &job = entry.status.job;
        const bool isRunning = entry.isRunning;
        const auto [state, ink] = stateOf(entry);
        m_state->setState(state, ink);
        m_text->setText(qt(titleOf(job.request) + ": " + job.counts.summary()));
        const std::string note =
            (entry.problem ? entry.problem->message : job.note) + ' ' + entry.status.sharingProblem;
        setBanner(m_note, isRunning ? QString() : qt(note).trimmed());
        m_progress->setRange(0, int(job.counts.selected));
        m_progress->setValue(int(job.counts.selected - job.counts.remaining()));
        m_progress->setVisible(isRunning);
        m_pause->setText(entry.isPaused ? JobStrips::tr("Go on") : JobStrips::tr("Pause"));
        m_pause->setVisible(isRunning);
        m_cancel->setVisible(isRunning);
        m_resume->setVisible(!isRunning && job.id != 0 && job.canResume());
        m_skipTrial->setVisible(!isRunning && job.id != 0 && job.resumesWithTrial());
        m_details->setVisible(!isRunning && job.id != 0);
        m_dismiss->setVisible(!isRunning);
    }

private:
    static std::pair<QString, Ink> stateOf(const JobBoard::Entry &entry)
    {
        if (entry.isRunning && entry.isCancelled)
            return {JobStrips::tr("Cancelling"), Ink::Warning};
        if (entry.isRunning)
            return {qt(nameOf(entry.status.phase)),
                    entry.status.phase <= Phase::Trial ? Ink::Received : Ink::Warning};
        const JobRecord &job = entry.status.job;
        if (job.id == 0 || job.state == JobRecord::State::Running)
            return {JobStrips::tr("Not started"), Ink::Danger};
        QString state = qt(nameOf(job.state));
        state[0] = state[0].toUpper();
        return {state, entry.problem                             ? Ink::Danger
                       : job.state == JobRecord::State::Finished ? Ink::Completed
                                                                 : Ink::Warning};
    }

    QPushButton *addButton(const char *name, const QString &text, const std::function<void()> &act)
    {
        QPushButton *button = makeButton(text, "small", name);
        connect(button, &QPushButton::clicked, this, act);
        m_row->addWidget(button);
        return button;
    }

    JobBoard::Entry m_entry;
    QHBoxLayout *m_row = new QHBoxLayout;
    StatusPill *m_state = new StatusPill(JobStrips::tr("State of the job"));
    QLabel *m_text = makeShrinkingLabel();
    QLabel *m_note = makeParagraph("caution", "jobNote");
    QProgressBar *m_progress = new QProgressBar;
    QPushButton *m_pause = nullptr;
    QPushButton *m_cancel = nullptr;
    QPushButton *m_resume = nullptr;
    QPushButton *m_skipTrial = nullptr;
    QPushButton *m_details = nullptr;
    QPushButton *m_dismiss = nullptr;
};

JobStrips::JobStrips(JobBoard &board) : m_board(board)
{
    (new QVBoxLayout(this))->setContentsMargins({});
    connect(&board, &JobBoard::changed, this, &JobStrips::follow);
    hide();
}

void JobStrips::follow()
{
    std::map<int, JobStrip *> old = std::exchange(m_strips, {});
    for (const JobBoard::Entry &entry : m_board.entries()) {
        const auto known = old.extract(entry.ticket);
        JobStrip *strip = known ? known.mapped() : new JobStrip(m_board, *this);
        if (!known)
            layout()->addWidget(strip);
        strip->showEntry(entry);
        m_strips[entry.ticket] = strip;
    }
    for (const auto &[ticket, strip] : old) {
        strip->hide();
        strip->deleteLater();
    }
    setVisible(!m_strips.empty());
}

} // namespace weir::ui
