#include "core/operations/deadletters/run/job_run.h"

#include "core/bus/dialect/names.h"
#include "core/bus/dialect/partition.h"
#include "core/bus/dialect/places.h"
#include "core/bus/punctual_wait.h"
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
    if (m_request.action == Action::Replay && !m_request.areSetAside
        && m_workspace.capabilities().sessions)
        m_diversions.watch(isResumed);
    const Result<> outcome = work();
    const Result<> transfers = m_diversions.check();
    return finish(outcome ? transfers : outcome);
}

Result<> JobRun::work()
{
    m_supersession = Supersession(m_workspace, m_request.source, m_request.edit, m_stop);
    if (m_request.sends() && m_request.pace.trial > 0)
        WEIR_TRY(runTrial());
    return workThrough(0, INT64_MAX);
}

Result<> JobRun::runTrial()
{
    std::set<std::string> destinations;
    WEIR_TRY(m_progress.journal().items(m_progress.job().id, [&](const Item &item) {
        if (item.isOpen())
            destinations.insert(item.destination);
        return true;
    }));
    WEIR_ASSIGN(const Trial trial,
                Trial::prepare(m_peeker, m_routing, destinations, m_request.source));

    // A message that was skipped or refused proves nothing, so the next takes its place.
    std::vector<Item> sent;
    for (std::int64_t first = 0;;) {
        WEIR_ASSIGN(
            const std::vector<Wanted> chosen,
            m_progress.openItems(first, INT64_MAX, m_request.pace.trial - std::ssize(sent)));
        if (chosen.empty())
            break;
        WEIR_TRY(workThrough(first, chosen.back().number));
        WEIR_ASSIGN(const std::vector<Item> items, m_progress.load(chosen));
        std::ranges::copy_if(items, std::back_inserter(sent),
                             [](const Item &item) { return item.state == State::Done; });
        first = chosen.back().number + 1;
    }
    WEIR_TRY(m_diversions.check());
    report(Phase::Trial);
    return trial.judge(m_progress, sent, m_request.pace.trialWait, m_stop);
}

Result<> JobRun::workThrough(std::int64_t first, std::int64_t last)
{
    for (;;) {
        WEIR_TRY(withRetries(m_stop, [this] { return m_progress.save(); }));
        WEIR_ASSIGN(std::vector<Wanted> items, m_progress.openItems(first, last));
        if (items.empty())
            return {};
        WEIR_TRY(unlessStopped(m_stop));
        if (m_control.isPaused.copy()) {
            report(Phase::Paused);
            m_rulesReadAt = SteadyClock::now() - 1h;
            m_control.isPaused.waitUntil(std::logical_not(), m_stop);
            continue;
        }
        const std::int64_t remaining = m_progress.job().counts.remaining();
        const Result<> outcome = makePass(items);
        if (m_progress.job().counts.remaining() < remaining)
            m_backoff.reset();
        if (!outcome) {
            report(Phase::Reconnecting);
            WEIR_TRY(m_backoff.waitAfter(outcome.error(), m_stop));
        }
    }
}

// Closing gives every lock back. So a pause holds none, and neither does a wait for a trial.
Result<> JobRun::makePass(std::span<Wanted> items)
{
    const bool receives = m_request.removes() && !m_request.areSetAside;
    WEIR_ASSIGN(const auto route,
                receives ? openSource(m_workspace, m_request.source,
                                      m_request.sends() && m_mayUseTransactions, m_stop)
                         : m_workspace.connect(m_stop).map([](auto connection) {
                               return std::make_unique<bus::Route>(std::move(connection));
                           }));
    Mover mover(*route, m_moverParts);
    const Result<> outcome =
        receives ? pickAndMove(*route, mover, items) : workWithoutReceiver(*route, mover, items);
    route->connection().extendGrace();
    const Result<> lastBatches = mover.catchUp();
    route->close();
    return outcome ? lastBatches : outcome;
}

std::unique_ptr<SelectiveReceiver> JobRun::receiverFor(bus::Route &route,
                                                       std::span<Wanted> items) const
{
    const std::int64_t first = items.front().position.sequence;
    const dialect::EntityStatus *top =
        m_routing.entity(dialect::topLevelEntity(m_request.source.entity));
    if (dialect::isStandIn(first) || (top && top->settings.isPartitioned)
        || dialect::partitionIdOf(first) != dialect::partitionIdOf(items.back().position.sequence))
        return std::make_unique<UnorderedReceiver>(route, items, m_stop);
    return std::make_unique<OrderedReceiver>(route, items, 1s, m_stop);
}

Result<> JobRun::pickAndMove(bus::Route &route, Mover &mover, std::span<Wanted> items)
{
    for (const auto selective = receiverFor(route, items); !selective->isDone();) {
        report(m_busySince ? Phase::WaitingForLocks : Phase::Working);
        WEIR_TRY(awaitTurn(route.connection()));
        WEIR_TRY(awaitBatch(route, mover, *selective));
        if (isInterrupted())
            break;
        WEIR_ASSIGN(SelectiveReceiver::Found found,
                    selective->next(batchSize(route), mover.lettersUnderWay()));
        WEIR_TRY(accountForGone(found.gone));
        WEIR_ASSIGN(const bool waits, mayWaitFor(found.busy));
        if (waits)
            return {}; // The next pass starts from the head again, to keep the order.
        WEIR_TRY(loadItems(found.picked));
        WEIR_TRY(skipSuperseded(route, found.picked));
        const std::size_t count = found.picked.size();
        WEIR_TRY(mover.move(std::move(found.picked)));
        if (count == 0)
            continue;
        m_busySince.reset();
        m_busyPasses = 0;
        WEIR_TRY(endBatch(mover, count));
    }
    return {};
}

// Nothing moves on while the receiver waits, so it may do that only when all else is done.
Result<> JobRun::awaitBatch(bus::Route &route, Mover &mover, SelectiveReceiver &selective) const
{
    while (!mover.isIdle()) {
        WEIR_ASSIGN(const bool isReady,
                    selective.gather(batchSize(route), mover.lettersUnderWay()));
        const bool mayGoOn = isReady && mover.hasRoom();
        WEIR_TRY(mover.advance([&] { return mayGoOn || route.receiver().available() > 0; }));
        if (mayGoOn)
            return {};
    }
    return mover.catchUp();
}

// Saved copies are only sent, and scheduled and deferred messages are reached by their numbers.
Result<> JobRun::workWithoutReceiver(bus::Route &route, Mover &mover, std::span<Wanted> items)
{
    while (!items.empty()) {
        WEIR_TRY(awaitTurn(route.connection()));
        if (isInterrupted())
            break;
        const std::size_t count =
            m_request.removes() ? 1 : std::min(batchSize(route), items.size());
        WEIR_ASSIGN(std::vector<Item> batch, m_progress.load(items.first(count)));
        WEIR_TRY(m_request.removes()
                     ? moveSetAside(route.connection(), m_progress, mover, batch.front())
                     : mover.sendSaved(batch));
        items = items.subspan(count);
        WEIR_TRY(endBatch(mover, count));
    }
    return {};
}

// The first batch goes alone, since it shows what the bus makes of the job.
Result<> JobRun::endBatch(Mover &mover, std::size_t messages)
{
    if (!std::exchange(m_hasBegunABatch, true) || m_request.pace.perSecond > 0
        || m_request.areSetAside)
        WEIR_TRY(mover.catchUp());
    report(Phase::Working);
    if (m_diversions.hasNews()) {
        WEIR_TRY(mover.catchUp());
        WEIR_TRY(m_diversions.check());
    }
    countTowardsPace(messages);
    return {};
}

// They may be all of the job's.
Result<> JobRun::forEachItem(std::span<const std::int64_t> numbers,
                             const std::function<void(Item &)> &visit)
{
    constexpr std::size_t mostAtOnce = 5000;
    while (!numbers.empty()) {
        WEIR_ASSIGN(std::vector<Item> items,
                    m_progress.load(numbers.first(std::min(numbers.size(), mostAtOnce))));
        std::ranges::for_each(items, visit);
        WEIR_TRY(m_progress.save());
        numbers = numbers.subspan(items.size());
    }
    return {};
}

Result<> JobRun::accountForGone(const std::vector<std::int64_t> &gone)
{
    constexpr const char *lostAnswer = "The bus's answer was lost; it had left the queue.";
    std::vector<Item> inFlight;
    std::map<dialect::Position, std::int64_t> removers;
    WEIR_TRY(forEachItem(gone, [&](Item &item) {
        if (item.state == State::InFlight)
            removers[inFlight.emplace_back(item).position] = 0;
        else if (item.state == State::Waiting)
            m_progress.mark(item, State::Skipped, "It was no longer in the queue.");
        else
            m_progress.mark(item, State::Done, lostAnswer);
    }));
    if (!removers.empty())
        WEIR_TRY(m_progress.journal().findRemovers(m_progress.job(), removers));
    for (Item &item : inFlight) {
        if (const std::int64_t other = removers[item.position]; other != 0)
            m_progress.mark(item, State::Skipped, fmt::format("Job {} removed it.", other));
        else
            m_progress.mark(item, State::Done, lostAnswer);
    }
    return {};
}

// The locks of a killed run end by themselves. Any that outlast them belong to someone at work.
Result<bool> JobRun::mayWaitFor(const std::vector<std::int64_t> &busy)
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
    WEIR_TRY(forEachItem(busy, [this](Item &item) {
        m_progress.mark(
            item, State::Failed,
            item.state == State::Sent
                ? "Its copy was sent, but another receiver keeps the dead letter locked."
                : "Another receiver keeps it locked, or the bus will not hand it out.");
    }));
    return false;
}

Result<> JobRun::loadItems(std::vector<Picked> &batch) const
{
    std::vector<std::int64_t> numbers(batch.size());
    std::ranges::transform(batch, numbers.begin(),
                           [](const Picked &picked) { return picked.item.number; });
    WEIR_ASSIGN(std::vector<Item> items, m_progress.load(numbers));
    for (std::size_t i = 0; i < batch.size(); ++i)
        batch[i].item = std::move(items[i]);
    return {};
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
        if (standings[i] == Standing::Unchecked && batch[i].item.state != State::Sent
            && !m_request.acceptsUnchecked)
            return fail(ErrorKind::Refused,
                        "The rest may be superseded, and cannot be checked. {} Resume the job when "
                        "an engine answers, or accept unchecked letters.",
                        m_supersession.whyUnchecked());
        if (standings[i] == Standing::Superseded && batch[i].item.state != State::Sent) {
            m_progress.mark(batch[i].item, State::Skipped, supersededNote);
            if (batch[i].lock)
                route.receiver().park(*batch[i].lock);
        }
    }
    std::erase_if(batch, [](const Picked &picked) { return !picked.item.isOpen(); });
    return {};
}

// Without transactions, all that is under way may be sent twice after a crash. So batches are only
// as large as the distance to the bus calls for.
std::size_t JobRun::batchSize(const bus::Route &route) const
{
    constexpr std::size_t roomForNotices = 4;
    constexpr std::int64_t lettersPerMsOfHandshake = 15;
    const bus::Connection &connection = route.connection();
    const double largest =
        route.hasTransactions() || connection.budget().rate() > 0
            ? double(dialect::limit::messagesPerTransaction
                     - (m_withdrawals.ways().empty() ? 0 : roomForNotices))
            : double(std::clamp<std::int64_t>(
                lettersPerMsOfHandshake * connection.handshakeTime().count(), 250, 1000));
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
        if (phase == Phase::Ended)
            status.movingTime = SteadyClock::now() - m_began;
    });
}

Result<> JobRun::finish(Result<> outcome)
{
    JobRecord &job = m_progress.job();
    std::vector<std::int64_t> removed;
    std::optional<std::string> firstFailure;
    job.possibleRepeats = 0;
    const auto review = [&](const Item &item) {
        job.possibleRepeats += item.note == repeatNote ? 1 : 0;
        if (m_request.removes() && (item.state == State::Done || item.state == State::Diverted))
            removed.push_back(item.position.sequence);
        if (!firstFailure && item.state == State::Failed)
            firstFailure = item.note;
        return true;
    };
    for (const Result<> &step : {m_progress.save(), m_progress.journal().items(job.id, review)})
        outcome = outcome ? step : outcome;

    job.ended = now();
    job.state = outcome                                        ? JobRecord::State::Finished
                : outcome.error().kind == ErrorKind::Cancelled ? JobRecord::State::Cancelled
                                                               : JobRecord::State::Stopped;
    if (job.state == JobRecord::State::Cancelled && m_control.isShuttingDown)
        job.state = JobRecord::State::Interrupted;
    if (job.state == JobRecord::State::Stopped)
        job.note = outcome.error().message;
    if (job.possibleRepeats > 0)
        job.note +=
            fmt::format("{}{} got no answer before the job was cut off, and may have "
                        "arrived twice. The job's history names them.",
                        job.note.empty() ? "" : " ", counted(job.possibleRepeats, "message"));
    const Result<> recorded = m_progress.journal().end(job);
    if (outcome && firstFailure)
        outcome = fail(ErrorKind::Refused, "{} failed{}. The first: {}",
                       counted(job.counts.failed, "message"),
                       m_request.removes() ? " and stayed in the queue" : "", *firstFailure);
    report(Phase::Ended);
    // The next scan would do this too.
    if (!removed.empty())
        std::ignore = Cache::open(m_workspace, m_request.source).and_then([&](const Cache &cache) {
            return cache.remove(removed);
        });
    return outcome ? recorded : outcome;
}

} // namespace weir::deadletters
