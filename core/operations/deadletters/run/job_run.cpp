#include "core/operations/deadletters/run/job_run.h"

#include "core/bus/dialect/names.h"
#include "core/bus/dialect/partition.h"
#include "core/bus/dialect/places.h"
#include "core/bus/punctual_wait.h"
#include "core/engine/dedupe/control_message.h"
#include "core/operations/deadletters/browse/cache.h"
#include "core/operations/deadletters/plan/source_route.h"
#include "core/operations/deadletters/run/set_aside.h"
#include "core/operations/deadletters/run/trial.h"
#include "core/operations/deadletters/run/unordered_receiver.h"
#include "core/project/workspace/workspace.h"
#include "core/support/text.h"

namespace weir::deadletters {
namespace {

using namespace std::chrono_literals;
using State = Item::State;

std::string transferQueueOf(const Request &request)
{
    return dialect::Address{request.source.entity, dialect::SubQueue::TransferDeadLetters}.text();
}

} // namespace

JobRun::JobRun(const workspace::Workspace &workspace, JobProgress &jobProgress, JobControl &control,
               const std::stop_token &stop)
    : m_workspace(workspace), m_progress(jobProgress), m_request(jobProgress.job().request),
      m_control(control), m_stop(stop), m_routing(workspace, stop), m_withdrawals(workspace, stop),
      m_peeker(workspace, stop)
{}

Result<> JobRun::run(bool isResumed)
{
    report(Phase::Preparing);
    // A resume looks at the whole queue, since the run before may have died before it could look.
    m_mayBeDiverted = m_request.action == Action::Replay && !m_request.areSetAside
                      && m_workspace.capabilities().sessions
                      && (isResumed || m_peeker.skipPresent(transferQueueOf(m_request)));
    const Result<> outcome = work();
    const Result<> transfers = checkTransfers();
    return finish(outcome ? transfers : outcome);
}

Result<> JobRun::work()
{
    m_supersession = Supersession(m_workspace, m_request.source, m_request.edit, m_stop);
    if (m_request.sends() && m_request.pace.trial > 0)
        WEIR_TRY(runTrial());
    return workThrough(m_progress.openItems());
}

Result<> JobRun::runTrial()
{
    std::set<std::string> destinations;
    for (const Item *item : m_progress.openItems())
        destinations.insert(item->destination);
    WEIR_ASSIGN(const Trial trial,
                Trial::prepare(m_peeker, m_routing, destinations, m_request.source));

    // A message that was skipped or refused proves nothing, so the next takes its place.
    std::vector<Item *> sent;
    for (std::vector<Item *> items;
         !(items = m_progress.openItems(m_request.pace.trial - sent.size())).empty();) {
        WEIR_TRY(workThrough(items));
        std::ranges::copy_if(items, std::back_inserter(sent),
                             [](const Item *item) { return item->state == State::Done; });
    }
    WEIR_TRY(checkTransfers());
    report(Phase::Trial);
    return trial.judge(m_progress, sent, m_request.pace.trialWait, m_stop);
}

Result<> JobRun::workThrough(std::vector<Item *> items)
{
    while (!items.empty()) {
        WEIR_TRY(unlessStopped(m_stop));
        if (m_control.isPaused.copy()) {
            report(Phase::Paused);
            m_rulesReadAt = SteadyClock::now() - 1h;
            m_control.isPaused.waitUntil(std::logical_not(), m_stop);
            continue;
        }
        const Result<> outcome = m_request.removes() && !m_request.areSetAside
                                     ? removeFromQueue(items)
                                     : workWithoutReceiver(items);
        if (!outcome) {
            report(Phase::Reconnecting);
            WEIR_TRY(m_backoff.waitAfter(outcome.error(), m_stop));
        }
        std::erase_if(items, [](const Item *item) { return !item->isOpen(); });
    }
    return {};
}

// Closing gives every lock back. So a pause holds none, and neither does a wait for a trial.
Result<> JobRun::removeFromQueue(std::span<Item *const> items)
{
    WEIR_ASSIGN(const auto route, openSource(m_workspace, m_request.source,
                                             m_request.sends() && m_mayUseTransactions, m_stop));
    Mover mover(*route, m_moverParts);
    const Result<> outcome = pickAndMove(*route, mover, items);
    route->connection().extendGrace();
    const Result<> lastCommit = mover.catchUp();
    route->close();
    WEIR_TRY(m_progress.save());
    return outcome ? lastCommit : outcome;
}

std::unique_ptr<SelectiveReceiver> JobRun::receiverFor(bus::Route &route,
                                                       std::span<Item *const> items) const
{
    const std::int64_t first = items.front()->position.sequence;
    const dialect::EntityStatus *top =
        m_routing.entity(dialect::topLevelEntity(m_request.source.entity));
    if (dialect::isStandIn(first) || (top && top->settings.isPartitioned)
        || dialect::partitionIdOf(first) != dialect::partitionIdOf(items.back()->position.sequence))
        return std::make_unique<UnorderedReceiver>(route, items, m_stop);
    return std::make_unique<OrderedReceiver>(route, items, 1s, m_stop);
}

Result<> JobRun::pickAndMove(bus::Route &route, Mover &mover, std::span<Item *const> items)
{
    for (const auto selective = receiverFor(route, items); !selective->isDone();) {
        report(m_busySince ? Phase::WaitingForLocks : Phase::Working);
        WEIR_TRY(awaitTurn(route.connection()));
        if (isInterrupted())
            break;
        WEIR_ASSIGN(SelectiveReceiver::Found found, selective->next(batchSize()));
        WEIR_TRY(accountForGone(found.gone));
        const bool waits = mayWaitFor(found.busy);
        WEIR_TRY(skipSuperseded(route, found.picked));
        WEIR_TRY(m_progress.save());
        if (waits)
            return {}; // The next pass starts from the head again, to keep the order.
        const std::size_t count = found.picked.size();
        if (count == 0)
            continue;
        m_busySince.reset();
        m_busyPasses = 0;
        const std::int64_t remaining = m_progress.job().counts.remaining();
        WEIR_TRY(mover.move(std::move(found.picked)));
        if (m_progress.job().counts.remaining() < remaining) // A batch may only have been begun.
            m_backoff.reset();
        const bool checksTransfers = SteadyClock::now() >= m_nextTransferCheck;
        if (checksTransfers || m_request.pace.perSecond > 0)
            WEIR_TRY(mover.catchUp());
        report(Phase::Working);
        if (checksTransfers)
            WEIR_TRY(checkTransfers());
        countTowardsPace(count);
    }
    return {};
}

// Saved copies are only sent, and scheduled and deferred messages are reached by their numbers.
Result<> JobRun::workWithoutReceiver(std::span<Item *const> items)
{
    WEIR_ASSIGN(auto connection, m_workspace.connect(m_stop));
    bus::Route route(std::move(connection));
    Mover mover(route, m_moverParts);
    while (!items.empty()) {
        WEIR_TRY(awaitTurn(route.connection()));
        if (isInterrupted())
            break;
        const std::size_t count = m_request.removes() ? 1 : std::min(batchSize(), items.size());
        const Result<> moved = m_request.removes() ? moveSetAside(route.connection(), m_progress,
                                                                  mover, *items.front())
                                                   : mover.sendSaved(items.first(count));
        WEIR_TRY(m_progress.save());
        WEIR_TRY(moved);
        m_backoff.reset();
        report(Phase::Working);
        items = items.subspan(count);
        countTowardsPace(count);
    }
    route.close();
    return {};
}

Result<> JobRun::accountForGone(const std::vector<Item *> &gone)
{
    for (Item *item : gone) {
        std::int64_t other = 0;
        if (item->state == State::InFlight) {
            WEIR_ASSIGN(other, m_progress.journal().removerOf(m_progress.job(), *item));
        }
        if (other != 0)
            m_progress.mark(*item, State::Skipped, fmt::format("Job {} removed it.", other));
        else if (item->state == State::Waiting)
            m_progress.mark(*item, State::Skipped, "It was no longer in the queue.");
        else
            m_progress.mark(*item, State::Done,
                            "The bus's answer was lost; it had left the queue.");
    }
    return {};
}

// The locks of a killed run end by themselves. Any that outlast them belong to someone at work.
bool JobRun::mayWaitFor(const std::vector<Item *> &busy)
{
    if (busy.empty())
        return false;
    const dialect::EntityStatus *source = m_routing.entity(m_request.source.entity);
    const Milliseconds timeout = (source ? source->settings.lockDuration : 5min) + 3s;
    m_busySince = m_busySince.value_or(SteadyClock::now());
    if (SteadyClock::now() - *m_busySince < timeout) {
        m_control.isPaused.waitUntil(std::identity(), m_stop,
                                     retryDelay(++m_busyPasses, 100ms, 400ms));
        return true;
    }
    for (Item *item : busy)
        m_progress.mark(
            *item, State::Failed,
            item->state == State::Sent
                ? "Its copy was sent, but another receiver keeps the dead letter locked."
                : "Another receiver keeps it locked, or the bus will not hand it out.");
    return false;
}

// Newer content may have passed since the preview, however short ago that was.
Result<> JobRun::skipSuperseded(bus::Route &route, std::vector<Picked> &batch)
{
    if (!m_request.skipsSuperseded())
        return {};
    std::vector<const Message *> letters;
    letters.reserve(batch.size());
    for (const Picked &picked : batch)
        letters.push_back(&picked.letter);
    WEIR_ASSIGN(const std::vector<Standing> standings, m_supersession.check(letters));
    for (std::size_t i = 0; i < batch.size(); ++i) {
        if (standings[i] == Standing::Unchecked && batch[i].item->state != State::Sent
            && !m_request.acceptsUnchecked)
            return fail(ErrorKind::Refused,
                        "The rest may be superseded, and cannot be checked. {} Resume the job when "
                        "an engine answers, or accept unchecked letters.",
                        m_supersession.whyUnchecked());
        if (standings[i] == Standing::Superseded && batch[i].item->state != State::Sent) {
            m_progress.mark(*batch[i].item, State::Skipped, supersededNote);
            if (batch[i].lock)
                route.receiver().park(*batch[i].lock);
        }
    }
    std::erase_if(batch, [](const Picked &picked) { return !picked.item->isOpen(); });
    return {};
}

// A commit does not prove arrival: what the destination cannot take is set aside at the source.
Result<> JobRun::checkTransfers()
{
    m_nextTransferCheck = SteadyClock::now() + 1s;
    if (!m_mayBeDiverted)
        return {};
    std::map<std::string, std::string> reasons;
    Result<> outcome;
    std::ignore = m_peeker.look(
        transferQueueOf(m_request), [&](const std::string &id, const Message &letter) {
            reasons[id] = descriptionOf(letter);
            if (dedupe::withdrawnKeysIn(letter))
                outcome = fail(ErrorKind::Refused,
                               "The message that tells the dedupe stage is in {}. Replay it from "
                               "there once the stage's input takes messages. {}",
                               transferQueueOf(m_request), reasons[id]);
        });
    for (Item &item : reasons.empty() ? std::span<Item>() : m_progress.items()) {
        const auto found = reasons.find(item.newId);
        if (item.state != State::Done || item.newId.empty() || found == reasons.end())
            continue;
        m_progress.mark(item, State::Diverted, found->second);
        outcome = fail(ErrorKind::Refused,
                       "{} takes no messages, so the bus put the copies into {}. Replay them from "
                       "there once it does. {}",
                       item.destination, transferQueueOf(m_request), found->second);
    }
    WEIR_TRY(m_progress.save());
    return outcome;
}

std::size_t JobRun::batchSize() const
{
    constexpr std::size_t roomForNotices = 4;
    const auto largest = double(dialect::limit::messagesPerTransaction
                                - (m_withdrawals.ways().empty() ? 0 : roomForNotices));
    // Each batch is a question, which all engines read.
    const double batchesPerSecond = m_supersession.enginesAsked().empty() ? 10 : 1;
    const double rate = m_request.pace.perSecond;
    return std::size_t(rate > 0 ? std::clamp(rate / batchesPerSecond, 1.0, largest) : largest);
}

void JobRun::countTowardsPace(std::size_t messages)
{
    if (m_request.pace.perSecond <= 0)
        return;
    const auto span = std::chrono::duration_cast<SteadyClock::duration>(
        std::chrono::duration<double>(double(messages) / m_request.pace.perSecond));
    // Time lost in a pause or an outage is not made up for in a burst.
    m_nextBatch =
        std::max(m_nextBatch, SteadyClock::now() - std::min<SteadyClock::duration>(span, 20ms))
        + span;
}

Result<> JobRun::awaitTurn(bus::Connection &connection)
{
    if (SteadyClock::now() >= m_rulesReadAt + 1min) {
        m_routing.refresh();
        m_rulesReadAt = SteadyClock::now();
    }
    WEIR_TRY(bus::waitPunctually(
        connection, [this] { return isInterrupted(); },
        std::chrono::ceil<Milliseconds>(m_nextBatch - SteadyClock::now())));
    return {};
}

bool JobRun::isInterrupted() const
{
    return m_stop.stop_requested() || m_control.isPaused.copy();
}

void JobRun::report(Phase phase)
{
    m_control.status.update([&](JobStatus &status) {
        if (status.job.id == 0 || phase == Phase::Preparing || phase == Phase::Ended)
            status.job = m_progress.job();
        status.job.counts = m_progress.job().counts;
        status.phase = phase;
    });
}

Result<> JobRun::finish(Result<> outcome)
{
    JobRecord &job = m_progress.job();
    job.ended = now();
    job.state = outcome                                        ? JobRecord::State::Finished
                : outcome.error().kind == ErrorKind::Cancelled ? JobRecord::State::Cancelled
                                                               : JobRecord::State::Stopped;
    if (job.state == JobRecord::State::Cancelled && m_control.isShuttingDown)
        job.state = JobRecord::State::Interrupted;
    if (job.state == JobRecord::State::Stopped)
        job.note = outcome.error().message;
    job.possibleRepeats = std::ranges::count(m_progress.items(), repeatNote, &Item::note);
    if (job.possibleRepeats > 0)
        job.note +=
            fmt::format("{}{} got no answer before the job was cut off, and may have "
                        "arrived twice. The job's history names them.",
                        job.note.empty() ? "" : " ", counted(job.possibleRepeats, "message"));
    const Result<> recorded = m_progress.journal().end(job);

    std::vector<std::int64_t> removed;
    for (const Item &item : m_progress.items()) {
        if (m_request.removes() && (item.state == State::Done || item.state == State::Diverted))
            removed.push_back(item.position.sequence);
        if (outcome && item.state == State::Failed)
            outcome = fail(ErrorKind::Refused, "{} failed{}. The first: {}",
                           counted(job.counts.failed, "message"),
                           m_request.removes() ? " and stayed in the queue" : "", item.note);
    }
    report(Phase::Ended);
    // The next scan would do this too.
    if (!removed.empty())
        std::ignore = Cache::open(m_workspace, m_request.source).and_then([&](const Cache &cache) {
            return cache.remove(removed);
        });
    return outcome ? recorded : outcome;
}

} // namespace weir::deadletters
