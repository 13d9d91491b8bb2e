#include "core/engine/consumer_loop.h"

#include <QTimer>

#include "core/bus/inquiries.h"
#include "core/dialect/names.h"
#include <algorithm>

namespace weir::engine {
namespace {

using namespace std::chrono_literals;
using consumer::Settler;
using handlers::FailureKind;
using Source = ConsumerLedger::Source;

constexpr std::size_t maxLocked = 2000;
constexpr std::size_t maxUnsettled = 800;
constexpr std::size_t messagesPerSession = 16;
// Enough messages wait for the handlers to bridge this time, so that a slow consumer hoards none.
constexpr Milliseconds lookAhead = 100ms;
constexpr std::size_t maxLookAhead = 400;
constexpr Milliseconds quietTime = 50ms;
constexpr Milliseconds timeToFinishOnStop = 5s;
constexpr Milliseconds longestProbeWait = 30s;

} // namespace

ConsumerLoop::ConsumerLoop(const Parts &parts)
    : m_parts(parts), m_receiver(parts.route.receiver()),
      m_can(parts.route.connection().capabilities()), m_tuning(parts.context.tuning()),
      m_pool(parts.settings),
      m_settler(parts.route, [&context = parts.context](Settler::Moment moment) {
          return context.reached(moment == Settler::Moment::Acknowledged ? Step::Acknowledged
                                                                         : Step::CommitSent);
      })
{}

Result<> ConsumerLoop::run()
{
    Result<> outcome = work();
    m_errands.waitForAll();
    closeSettled();
    m_parts.ledger.doubt(m_settler.inDoubt());

    // Their messages will come again, but a handler is better not cut off for a lost connection.
    m_pool.withdraw();
    while (m_pool.load().running > 0 && sleepFor(20ms, m_parts.context.stop()))
        m_pool.takeFinished();
    m_parts.context.status().update(
        [](metrics::StageStatus &status) { status.consumer->busy = 0; });
    return outcome;
}

Result<> ConsumerLoop::work()
{
    for (;;) {
        const Tuning tuning = m_parts.context.tuning();
        if (std::exchange(m_tuning, tuning).resumes != tuning.resumes)
            m_parts.ledger.reset();
        m_isYielding = m_isYielding || m_parts.context.shouldYield()
                       || tuning.transactions != m_parts.route.wantsTransactions();

        for (JobPointer &job : m_pool.takeFinished())
            judge(std::move(job), Source::Handler);
        WEIR_TRY(save());
        abandonDue();
        WEIR_TRY(m_settler.advance());
        closeSettled();
        WEIR_TRY(admit());
        dispatch();
        if (m_isYielding && hasWoundDown())
            return {};
        grantCredit();
        WEIR_TRY(wait());
    }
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
    return woken || m_inHand > 0 ? Result<>() : m_parts.context.lookForIdle(m_receiver);
}

bool ConsumerLoop::hasWork() const
{
    const Time time = SteadyClock::now();
    return (!m_isYielding && (m_receiver.available() > 0 || m_lanes.hasReady(time)))
           || (m_saving.empty() ? !m_unsaved.empty() : m_saved.ready()) || m_settler.canAdvance()
           || (!m_backingOff.empty() && m_backingOff.begin()->first <= time)
           || m_pool.load().finished > 0 || !m_parts.route.health();
}

// What has not started, or is backing off, is released afterwards and loses no delivery.
bool ConsumerLoop::hasWoundDown()
{
    const consumer::HandlerPool::Load load = m_pool.load();
    if (!m_stopDeadline && m_parts.context.stop().stop_requested())
        m_stopDeadline = SteadyClock::now() + timeToFinishOnStop;
    if (load.running > 0 && SteadyClock::now() < m_stopDeadline.value_or(Time::max())) {
        m_parts.route.connection().extendGrace();
        return false;
    }
    return load.finished == 0 && m_unsaved.empty() && m_saving.empty() && m_settler.size() == 0;
}

// Messages that back off or wait for their key take no room from the others.
void ConsumerLoop::grantCredit()
{
    const consumer::HandlerPool::Load load = m_pool.load();
    m_parts.context.status().update(
        [&](metrics::StageStatus &status) { status.consumer->busy = int(load.running); });
    if (m_isYielding)
        return;
    const auto concurrency = std::size_t(m_tuning.concurrency);
    const std::size_t ahead =
        load.usualTime ? concurrency * lookAhead / (*load.usualTime + 1us) : 0;
    const std::size_t unsettled =
        load.finished + m_unsaved.size() + m_saving.size() + m_settler.size();
    const std::size_t parked = m_inHand - m_ready.size() - load.waiting - load.running - unsettled;
    const std::size_t forHandlers = concurrency + std::clamp<std::size_t>(ahead, 1, maxLookAhead);
    m_receiver.fetchSessions(concurrency, messagesPerSession);
    m_receiver.prefetch(
        std::min(parked + std::min(unsettled, maxUnsettled) + forHandlers, maxLocked));
}

consumer::JobPointer ConsumerLoop::jobFor(bus::Received received) const
{
    JobPointer job = Job::of(std::move(received));
    if (m_receiver.usesSessions())
        job->session = {{}, dialect::sessionOf(job->message)};
    if (!m_can.locks) // There the project's limit is the one that counts.
        job->attempt = std::min(job->attempt, m_parts.settings.retry.maxAttempts);
    return job;
}

Result<> ConsumerLoop::admit()
{
    if (m_isYielding)
        return {};
    if (m_receiver.available() > 0) {
        m_parts.context.noteReceipt();
        for (bus::Received &received : m_receiver.take(maxLocked)) {
            ++m_inHand;
            m_lanes.add(jobFor(std::move(received)));
        }
        WEIR_TRY(m_parts.context.reached(Step::Received));
    }
    Jobs due = m_lanes.takeReady(SteadyClock::now(), [this](const dialect::Position &position) {
        return isStillQueued(position);
    });
    if (m_can.positions)
        WEIR_TRY(m_parts.records.markStale(due));
    for (JobPointer &job : due) {
        if (job->isStale)
            settle(std::move(job));
        else
            m_ready.push_back(std::move(job));
    }
    return {};
}

// A newer message that overtook it would turn it into a stale one, so doubt counts as yes.
bool ConsumerLoop::isStillQueued(const dialect::Position &position)
{
    if (!bus::isStillQueued(m_receiver, position))
        return false;
    if (m_inHand < 2 * maxLocked)
        m_receiver.fetchOne();
    return true;
}

void ConsumerLoop::dispatch()
{
    m_pool.setConcurrency(m_tuning.concurrency);
    if (!m_isYielding && !m_parts.ledger.isTripped()) {
        m_probes = 0;
        m_ready.insert(m_ready.begin(), m_probed.begin(), m_probed.end());
        m_pool.add({m_ready.begin(), m_ready.end()});
        m_probed.clear();
        return m_ready.clear();
    }
    if (m_isYielding || m_probes == 0) {
        const Jobs unstarted = m_pool.withdraw();
        m_ready.insert(m_ready.begin(), unstarted.begin(), unstarted.end());
    }
    // A message that has not failed yet is the better probe: the others may be at fault themselves.
    const Time time = SteadyClock::now();
    std::deque<JobPointer> &candidates = m_ready.empty() ? m_probed : m_ready;
    const consumer::HandlerPool::Load load = m_pool.load();
    if (m_isYielding
        || (m_probes > 0
            && (time < m_nextProbe || candidates.empty() || load.waiting + load.running > 0)))
        return;
    if (m_probes > 0) {
        const auto probe = std::ranges::min_element(candidates, {}, &Job::attempt);
        m_pool.add({*probe});
        candidates.erase(probe);
    }
    m_nextProbe = std::max(
        m_nextProbe, time + std::min(1000ms * (1 << std::min(m_probes++, 5)), longestProbeWait));
}

void ConsumerLoop::judge(JobPointer job, Source source)
{
    ConsumerLedger &ledger = m_parts.ledger;
    if (job->verdict || job->verdict.error().kind == FailureKind::Permanent) {
        ledger.noteSuccess(source); // A refusal too shows that the backend is there.
        return m_unsaved.push_back(std::move(job));
    }
    ledger.noteFailure(source, *job);
    if (!ledger.isTripped())
        return m_unsaved.push_back(std::move(job));
    ledger.countRetry();
    m_nextProbe =
        std::max(m_nextProbe, SteadyClock::now()
                                  + handlers::backoffAfter(1, job->verdict.error().retryAfter,
                                                           {.firstBackoff = {}}));
    m_probed.push_back(std::move(job));
}

// One write serves all that finished during the last.
Result<> ConsumerLoop::save()
{
    if (!m_saving.empty()) {
        if (!m_saved.ready())
            return {};
        WEIR_TRY(m_saved.result());
        WEIR_TRY(m_parts.context.reached(Step::Stored));
        for (JobPointer &job : std::exchange(m_saving, {}))
            settle(std::move(job));
    }
    consumer::Records &records = m_parts.records;
    if (std::ranges::any_of(
            m_unsaved, [&](const JobPointer &job) { return records.hasAnythingToSave(*job); })) {
        m_saving = std::exchange(m_unsaved, {});
        m_saved = m_errands.start([&] { return records.save(m_saving); });
    }
    for (JobPointer &job : std::exchange(m_unsaved, {}))
        settle(std::move(job));
    return {};
}

void ConsumerLoop::settle(JobPointer job)
{
    if (job->verdict)
        return m_settler.add(std::move(job), bus::settlement::complete());
    const handlers::HandlerFailure failure = job->verdict.error();
    const handlers::RetryPolicy &policy = m_parts.settings.retry;
    if (failure.kind == FailureKind::Permanent)
        return m_settler.add(std::move(job),
                             bus::settlement::deadLetter(failure.reason, failure.description));
    if (fateAfter(failure.kind, job->attempt, policy) == handlers::Fate::Retry)
        m_parts.ledger.countRetry();
    // Nothing follows the last attempt. One beyond it shows that the bus allows more than we knew.
    const Milliseconds backoff = job->attempt == policy.maxAttempts
                                     ? 0ms
                                     : backoffAfter(job->attempt, failure.retryAfter, policy);
    m_backingOff.emplace(SteadyClock::now() + backoff, std::move(job));
}

void ConsumerLoop::abandonDue()
{
    for (const Time time = SteadyClock::now();
         !m_backingOff.empty() && m_backingOff.begin()->first <= time;) {
        JobPointer job = std::move(m_backingOff.extract(m_backingOff.begin()).mapped());
        // Only Service Bus is sure to have a limit of its own.
        const int most = m_parts.settings.retry.maxAttempts;
        amqp::Outcome outcome =
            m_can.locks || job->attempt < most
                ? bus::settlement::abandon()
                : bus::settlement::deadLetter(
                    "MaxDeliveryCountExceeded",
                    fmt::format("Message could not be consumed after {} delivery attempts.", most));
        outcome.details.push_back(
            {dialect::lastErrorProperty, Value::text(textOf(job->verdict.error()))});
        m_settler.add(std::move(job), std::move(outcome));
    }
}

void ConsumerLoop::closeSettled()
{
    Jobs gone;
    for (auto &[job, result] : m_settler.takeSettled()) {
        const bool hasOutputs = !std::exchange(job->effects.outputs, {}).empty();
        if (!result && hasOutputs && result.error().kind != ErrorKind::LockLost) {
            job->verdict =
                result.error().kind == ErrorKind::TooLarge
                    ? handlers::permanentFailure("OutputTooLarge", result.error().message)
                    : handlers::transientFailure("OutputRefused", result.error().message);
            judge(std::move(job), Source::Destination);
            continue;
        }
        const bool wasRetry = !job->verdict && job->verdict.error().kind == FailureKind::Transient
                              && job->attempt != m_parts.settings.retry.maxAttempts;
        --m_inHand;
        m_receiver.forget(job->lock);
        m_lanes.finish(*job, wasRetry || !result, SteadyClock::now());
        if (job->lane() && (wasRetry || !result) && m_inHand < maxLocked && !m_isYielding)
            m_receiver.fetchOne(); // Its key waits for it, even if the handlers have no room.
        if (result && hasOutputs)
            m_parts.ledger.noteSuccess(Source::Destination);
        if (result && !wasRetry)
            gone.push_back(std::move(job));
        else if (!wasRetry)
            m_parts.ledger.countRetry();
    }
    m_parts.ledger.record(gone);
}

} // namespace weir::engine
