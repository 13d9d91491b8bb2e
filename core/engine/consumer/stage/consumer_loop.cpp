#include "core/engine/consumer/stage/consumer_loop.h"

#include <QTimer>

#include "core/bus/dialect/conditions.h"
#include "core/bus/dialect/names.h"
#include "core/bus/queue_queries.h"
#include <algorithm>

namespace weir::engine {
namespace {

using namespace std::chrono_literals;
using handlers::FailureKind;
using Source = ConsumerCounters::Source;

constexpr std::size_t maxLocked = 2000;
constexpr std::size_t messagesPerSession = 16;
// Enough messages wait for the handlers to bridge this time, so that a slow consumer hoards none.
constexpr Milliseconds lookAhead = 100ms;
constexpr std::size_t maxLookAhead = 800;
constexpr Milliseconds quietTime = 50ms;
constexpr Milliseconds timeToFinishOnStop = 5s;
constexpr Milliseconds fetchInterval = 500ms;
constexpr std::size_t bytesPerFetchInterval = 64 << 10;
constexpr Milliseconds renewalTimeout = 30s;
constexpr Milliseconds pruningInterval = 10min;

} // namespace

ConsumerLoop::ConsumerLoop(const Parts &parts)
    : m_parts(parts), m_receiver(parts.route.receiver()),
      m_can(parts.route.connection().capabilities()), m_tuning(parts.context.tuning()),
      m_pool(parts.settings),
      m_batcher(parts.route,
                {[&context = parts.context](Step step, auto &) { return context.reached(step); }})
{}

Result<> ConsumerLoop::run()
{
    Result<> outcome = work();
    m_executor.waitForAll();
    closeSettled();
    for (const bus::Move &move : m_batcher.takeUnfinished()) {
        if (move.state >= bus::Move::State::PerhapsGone)
            m_parts.counters.doubt(std::any_cast<DeliveryPointer>(move.subject));
    }

    // Their messages will come again, but a handler is better not cut off for a lost connection.
    m_pool.withdraw();
    m_pool.waitForRunning(m_parts.context.stop());
    m_parts.context.status().update(
        [](metrics::StageStatus &status) { status.consumer->busy = 0; });
    return outcome;
}

Result<> ConsumerLoop::work()
{
    for (;;) {
        noteReasonsToYield();
        for (DeliveryPointer &delivery : m_pool.takeFinished())
            m_triage.judge(std::move(delivery), Source::Handler);
        m_triage.decide(m_inHand);
        WEIR_TRY(save());
        abandonDue();
        WEIR_TRY(m_parts.route.health());
        WEIR_TRY(m_batcher.advance());
        closeSettled();
        WEIR_TRY(m_parts.context.checkOutputs());
        WEIR_TRY(admit());
        m_pool.setConcurrency(m_tuning.concurrency);
        m_pool.allowUntil(m_receiver.locksHoldUntil());
        m_triage.dispatch(takesMessages());
        if (m_isYielding && hasWoundDown())
            break;
        grantCredit();
        WEIR_TRY(wait());
    }
    if (m_hasLostLocks)
        return fail(ErrorKind::LockLost, "Its locks ran out, as they do when the machine sleeps.");
    return {};
}

// After a lost lock the others are given back too: their keys must wait for what went before.
void ConsumerLoop::noteReasonsToYield()
{
    const Tuning tuning = m_parts.context.tuning();
    if (std::exchange(m_tuning, tuning).resumes != tuning.resumes)
        m_parts.counters.reset();
    const Time time = SteadyClock::now();
    if (now() < m_receiver.locksHoldUntil())
        m_locksHeldAt = time;
    m_hasLostLocks =
        m_hasLostLocks || m_receiver.hasLostALock() || time > m_locksHeldAt + renewalTimeout;
    if (m_isYielding
        || !(m_hasLostLocks || m_parts.context.shouldYield()
             || tuning.transactions != m_parts.route.wantsTransactions()))
        return;
    m_isYielding = true;
    m_yieldedAt = time;
    m_triage.yield();
    m_receiver.stopFetching();
}

// Where giving a message back uses up a delivery, what was fetched is finished if there is time.
bool ConsumerLoop::takesMessages() const
{
    if (!m_isYielding || m_can.locks)
        return !m_isYielding;
    const SteadyClock::duration usual = m_pool.load().usualTime.value_or(0s);
    return !m_parts.counters.isTripped()
           && SteadyClock::now() + 2 * usual < m_yieldedAt + timeToFinishOnStop;
}

Result<> ConsumerLoop::wait()
{
    QTimer alarm; // Only wakes the event loop.
    if (!m_backingOff.empty())
        alarm.start(std::max(
            std::chrono::ceil<Milliseconds>(m_backingOff.begin()->first - SteadyClock::now()),
            0ms));
    WEIR_ASSIGN(const bool woken,
                m_parts.route.connection().waitFor([this] { return hasWork(); }, quietTime));
    if (woken || m_isYielding)
        return {};
    WEIR_TRY(prune());
    return m_inHand > 0 ? Result<>() : m_parts.context.lookForIdle(m_receiver);
}

bool ConsumerLoop::hasWork()
{
    return ((m_receiver.available() > 0 || m_lanes.hasReady()) && takesMessages())
           || (m_saving.empty() ? !m_unsaved.empty() : m_saved.ready()) || m_batcher.canAdvance()
           || (!m_backingOff.empty() && m_backingOff.begin()->first <= SteadyClock::now())
           || m_pool.wantsEmptying() || !m_parts.route.health();
}

// What has not started, or is backing off, is released afterwards.
bool ConsumerLoop::hasWoundDown()
{
    const consumer::HandlerPool::Load load = m_pool.load();
    if (!m_stopDeadline && m_parts.context.stop().stop_requested())
        m_stopDeadline = SteadyClock::now() + timeToFinishOnStop;
    if ((load.running > 0 && SteadyClock::now() < m_stopDeadline.value_or(Time::max()))
        || (takesMessages()
            && (load.waiting > 0 || m_receiver.isFetching() || m_receiver.available() > 0))) {
        m_parts.route.connection().extendGrace();
        return false;
    }
    return load.finished == 0 && m_unsaved.empty() && m_saving.empty() && m_batcher.size() == 0;
}

// Messages that wait for their key take no room from the others. But all that is held loses a
// delivery when its lock runs out, and on some buses at every stop. So once that has happened, or
// where it would, it fetches past only those keys that are held up by a failure.
std::size_t ConsumerLoop::roomForWaiting() const
{
    if (m_can.locks && m_lostLocksOfNewest == 0)
        return m_lanes.waiting();
    std::size_t room = 0;
    if (!m_parts.mayGiveBackFreely)
        return room;
    for (const auto &entry : m_backingOff)
        room += m_lanes.waitingBehind(*entry.second);
    for (const DeliveryPointer &delivery : m_triage.probed())
        room += m_lanes.waitingBehind(*delivery);
    return room;
}

void ConsumerLoop::grantCredit()
{
    const consumer::HandlerPool::Load load = m_pool.load();
    m_parts.context.status().update(
        [&](metrics::StageStatus &status) { status.consumer->busy = int(load.running); });
    if (m_isYielding)
        return;
    const auto concurrency = std::size_t(m_tuning.concurrency);
    const bool areWorn = 5 * m_lostLocksOfNewest >= m_parts.settings.retry.maxAttempts;
    const std::size_t ahead =
        load.usualTime && !areWorn ? concurrency * lookAhead / (*load.usualTime + 1us) : 0;
    const std::size_t unsettled =
        load.finished + m_unsaved.size() + m_saving.size() + m_batcher.size();
    const std::size_t parked = m_backingOff.size() + m_triage.failed() + roomForWaiting();
    const std::size_t forHandlers = concurrency + std::clamp<std::size_t>(ahead, 1, maxLookAhead);
    m_receiver.fetchSessions(concurrency, messagesPerSession);
    m_receiver.prefetch(std::min(parked + unsettled + forHandlers, maxLocked));

    // An absent message needs credit to come, however many wait for it. The bus hands out the
    // oldest first, so until it is free each try brings one more of the others. Large
    // ones must not pile up so.
    if (m_receiver.hasCredit() || m_receiver.available() > 0 || m_triage.hasReady()
        || load.waiting > 0 || SteadyClock::now() < m_nextFetch || m_inHand >= 3 * maxLocked
        || !m_lanes.isAnyBlocked())
        return;
    m_receiver.fetch(std::exchange(m_areAbsentComing, false)
                         ? std::min(forHandlers, m_lanes.absent().size())
                         : 1);
    m_nextFetch =
        SteadyClock::now() + fetchInterval * (1 + m_bytesOfNewest / bytesPerFetchInterval);
}

Result<> ConsumerLoop::admit()
{
    if (!takesMessages())
        return {};
    WEIR_TRY(m_absentees.dropGone());
    if (m_receiver.available() > 0) {
        m_parts.context.noteReceipt();
        Deliveries arrived;
        for (bus::Received &received : m_receiver.take(maxLocked)) {
            Delivery &delivery = *arrived.emplace_back(Delivery::of(std::move(received)));
            if (m_receiver.usesSessions())
                delivery.session = {{}, dialect::sessionOf(delivery.message)};
        }
        m_inHand += arrived.size();
        m_lostLocksOfNewest = arrived.back()->lostLocks;
        m_bytesOfNewest = arrived.back()->message.size();
        WEIR_TRY(m_absentees.findBefore(arrived));
        for (DeliveryPointer &delivery : arrived) {
            m_areAbsentComing = m_lanes.add(std::move(delivery));
            if (m_areAbsentComing)
                m_nextFetch = {};
        }
        WEIR_TRY(m_parts.context.reached(Step::Received));
    }

    Deliveries due = m_lanes.takeReady();
    WEIR_TRY(m_parts.records.recall(due));
    for (DeliveryPointer &delivery : due) {
        if (delivery->isStale)
            settle(std::move(delivery));
        else
            m_triage.add(std::move(delivery));
    }
    return {};
}

// A position matters only while an older message may come. In a partitioned queue the first
// message need not be the oldest.
Result<> ConsumerLoop::prune()
{
    if (SteadyClock::now() < m_nextPruning || !m_saving.empty())
        return {};
    m_nextPruning = SteadyClock::now() + pruningInterval;
    if (!m_can.safePeek)
        return m_parts.records.prune(INT64_MAX);
    const auto head = bus::headOf(m_receiver);
    if (!head || (*head && dialect::partitionIdOf((*head)->sequence) != 0))
        return {};
    return m_parts.records.prune(*head ? (*head)->enqueuedMs : INT64_MAX);
}

// One write serves all that finished during the last.
Result<> ConsumerLoop::save()
{
    if (!m_saving.empty()) {
        if (!m_saved.ready())
            return {};
        WEIR_TRY(m_saved.result());
        WEIR_TRY(m_parts.context.reached(Step::Stored));
        for (DeliveryPointer &delivery : std::exchange(m_saving, {}))
            settle(std::move(delivery));
    }
    consumer::Records &records = m_parts.records;
    if (std::ranges::any_of(m_unsaved, [&](const DeliveryPointer &delivery) {
            return records.hasAnythingToSave(delivery);
        })) {
        m_saving = std::exchange(m_unsaved, {});
        m_saved = m_executor.start([&] { return records.save(m_saving); });
    }
    for (DeliveryPointer &delivery : std::exchange(m_unsaved, {}))
        settle(std::move(delivery));
    return {};
}

void ConsumerLoop::settle(DeliveryPointer delivery)
{
    if (delivery->verdict)
        return settleAs(std::move(delivery), bus::settlement::complete());
    const handlers::HandlerFailure failure = delivery->verdict.error();
    const handlers::RetryPolicy &policy = m_parts.settings.retry;
    if (failure.kind == FailureKind::Permanent)
        return settleAs(std::move(delivery),
                        bus::settlement::deadLetter(failure.reason, failure.description));
    if (fateAfter(failure.kind, delivery->attempt, policy) == handlers::Fate::Retry)
        m_parts.counters.countRetry();
    // Nothing follows the last attempt. One beyond it shows that the bus allows more than we knew.
    const Milliseconds backoff = delivery->attempt == policy.maxAttempts
                                     ? 0ms
                                     : backoffAfter(delivery->attempt, failure.retryAfter, policy);
    m_backingOff.emplace(SteadyClock::now() + backoff, std::move(delivery));
}

// Only one that is completed has outputs.
void ConsumerLoop::settleAs(DeliveryPointer delivery, amqp::Outcome outcome)
{
    const Delivery &own = *delivery;
    if (own.effects.outputs.empty())
        return m_batcher.settle(own.lock, std::move(outcome), std::move(delivery));
    for (Outgoing &output : delivery->effects.outputs)
        m_parts.route.markOutput(output);
    m_batcher.add({own.lock, std::exchange(delivery->effects.outputs, {}), delivery},
                  own.partition);
}

void ConsumerLoop::abandonDue()
{
    for (const Time time = SteadyClock::now();
         !m_backingOff.empty() && m_backingOff.begin()->first <= time;) {
        DeliveryPointer delivery = std::move(m_backingOff.extract(m_backingOff.begin()).mapped());
        // Only Service Bus is sure to have a limit of its own, and to put a message back in its
        // place.
        const int most = m_parts.settings.retry.maxAttempts;
        if (!m_can.locks && delivery->attempt < most) {
            ++delivery->attempt;
            m_triage.add(std::move(delivery));
            continue;
        }
        amqp::Outcome outcome =
            m_can.locks
                ? bus::settlement::abandon()
                : bus::settlement::deadLetter(
                    "MaxDeliveryCountExceeded",
                    fmt::format("Message could not be consumed after {} delivery attempts.", most));
        outcome.details.push_back(
            {dialect::lastErrorProperty, Value::text(textOf(delivery->verdict.error()))});
        settleAs(std::move(delivery), std::move(outcome));
    }
}

void ConsumerLoop::closeSettled()
{
    Deliveries gone;
    std::size_t outputBytes = 0;
    for (bus::Move &move : m_batcher.takeFinished()) {
        auto delivery = std::any_cast<DeliveryPointer>(std::move(move.subject));
        outputBytes += std::exchange(delivery->outputBytes, 0);
        const Result<> &result = move.result;
        const bool hasOutputs = !move.outputs.empty();
        if (!result && hasOutputs && result.error().kind != ErrorKind::LockLost) {
            const Error &refusal = result.error();
            delivery->verdict = refusal.kind == ErrorKind::TooLarge
                                    ? handlers::permanentFailure("OutputTooLarge", refusal.message)
                                : bus::isAboutTheMessage(refusal)
                                    ? handlers::permanentFailure("OutputRefused", refusal.message)
                                    : handlers::transientFailure("OutputRefused", refusal.message);
            const bool isOutage =
                dialect::awaitsOperator(refusal)
                || (refusal.kind == ErrorKind::Transient
                    && !m_parts.counters.isOwnFault(Source::Destination, *delivery));
            m_triage.judge(std::move(delivery), Source::Destination, isOutage);
            continue;
        }
        const bool wasRetry = !delivery->verdict
                              && delivery->verdict.error().kind == FailureKind::Transient
                              && delivery->attempt != m_parts.settings.retry.maxAttempts;
        --m_inHand;
        m_receiver.forget(delivery->lock);
        m_lanes.finish(*delivery, m_can.locks && (wasRetry || !result));
        if (wasRetry || !result)
            m_nextFetch = {};
        if (!result)
            m_receiver.doubtLocks();
        if (result && hasOutputs)
            m_parts.counters.noteAnswer(Source::Destination, *delivery);
        if (result && !wasRetry)
            gone.push_back(std::move(delivery));
        else if (!wasRetry)
            m_parts.counters.countRetry();
    }
    m_pool.releaseOutputs(outputBytes);
    m_parts.counters.record(gone);
}

} // namespace weir::engine
