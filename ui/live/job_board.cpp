#include "ui/live/job_board.h"

#include "core/operations/deadletters/history/journal.h"

namespace weir::ui {

using namespace deadletters;

JobBoard::JobBoard(std::shared_ptr<const workspace::Workspace> workspace)
    : m_workspace(std::move(workspace))
{
    m_timer.setInterval(Milliseconds(100));
    m_timer.callOnTimeout(this, &JobBoard::poll);
    m_lookup.start(
        [workspace = m_workspace](const std::stop_token &) {
            constexpr int recent = 100;
            return Journal::open(*workspace)
                .and_then([](const Journal &journal) { return journal.jobs(recent); })
                .value_or(std::vector<JobRecord>()); // The History page says what is wrong.
        },
        [this](const std::vector<JobRecord> &jobs) {
            for (const JobRecord &job : jobs) {
                if (job.state == JobRecord::State::Interrupted)
                    add(job);
            }
            emit changed();
        });
}

JobBoard::~JobBoard()
{
    interruptAll();
}

std::vector<JobBoard::Entry> JobBoard::entries() const
{
    std::vector<Entry> entries;
    for (const Slot &slot : m_slots)
        entries.push_back(slot.entry);
    return entries;
}

bool JobBoard::isBusy() const
{
    return std::ranges::any_of(m_slots, [](const Slot &slot) { return slot.entry.isRunning; });
}

JobBoard::Slot &JobBoard::add(const JobRecord &job)
{
    Slot &slot = m_slots.emplace_back();
    slot.entry = {++m_lastTicket, {job}};
    slot.control.status.update([&job](JobStatus &status) { status.job = job; });
    return slot;
}

JobBoard::Slot *JobBoard::find(int ticket)
{
    const auto slot =
        std::ranges::find(m_slots, ticket, [](const Slot &each) { return each.entry.ticket; });
    return slot == m_slots.end() ? nullptr : &*slot;
}

void JobBoard::launch(const JobRecord &job, const Work &work)
{
    // What went well makes room, and stays in the history.
    m_slots.remove_if([&job](const Slot &slot) {
        const JobRecord &old = slot.entry.status.job;
        return !slot.entry.isRunning
               && (old.id == job.id || old.state == JobRecord::State::Finished);
    });
    Slot &slot = add(job);
    slot.entry.isRunning = true;
    slot.worker = std::make_unique<Worker>("job", [&slot, work](const std::stop_token &stop) {
        slot.outcome = work(slot.control, stop);
    });
    m_timer.start();
    emit changed();
}

void JobBoard::start(const std::shared_ptr<Preview> &preview)
{
    launch({.request = preview->request, .counts = preview->counts},
           [this, preview](JobControl &control, const std::stop_token &stop) {
               return runJob(*m_workspace, std::move(*preview), control, stop);
           });
}

void JobBoard::resume(const JobRecord &job)
{
    launch(job, [this, id = job.id, pace = job.request.pace](JobControl &control,
                                                             const std::stop_token &stop) {
        return resumeJob(*m_workspace, id, pace, control, stop);
    });
}

void JobBoard::resumeWithoutTrial(JobRecord job)
{
    job.request.pace.trial = 0;
    resume(job);
}

void JobBoard::setPaused(int ticket, bool isPaused)
{
    if (Slot *slot = find(ticket))
        slot->control.isPaused.set(slot->entry.isPaused = isPaused);
    emit changed();
}

void JobBoard::cancel(int ticket)
{
    if (Slot *slot = find(ticket); slot && slot->worker) {
        slot->entry.isCancelled = true;
        slot->worker->requestStop();
    }
    emit changed();
}

void JobBoard::dismiss(int ticket)
{
    m_slots.remove_if([ticket](const Slot &slot) {
        return slot.entry.ticket == ticket && !slot.entry.isRunning;
    });
    emit changed();
}

void JobBoard::interruptAll()
{
    for (Slot &slot : m_slots) {
        slot.control.isShuttingDown = !slot.entry.isCancelled;
        if (slot.worker)
            slot.worker->requestStop();
    }
}

void JobBoard::poll()
{
    std::vector<JobRecord> ended;
    for (Slot &slot : m_slots) {
        if (!slot.worker)
            continue;
        const bool hasFinished = slot.worker->finished();
        slot.entry.status = slot.control.status.copy();
        if (!hasFinished)
            continue;
        slot.worker.reset();
        slot.entry.isRunning = false;
        if (!slot.outcome && slot.outcome.error().kind != ErrorKind::Cancelled)
            slot.entry.problem = slot.outcome.error();
        ended.push_back(slot.entry.status.job);
    }
    if (!isBusy())
        m_timer.stop();
    emit changed();
    for (const JobRecord &job : ended)
        emit jobEnded(job);
}

} // namespace weir::ui
