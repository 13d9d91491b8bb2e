#include "core/simulation/station.h"

#include "core/project/retry_policy.h"
#include <utility>

namespace weir::simulation {
namespace {

/// A first attempt too, but not of a document that has just arrived.
constexpr std::uint16_t replayAttempt = 0;
constexpr std::size_t recentCount = 512;

} // namespace

Service Service::of(const Scenario &scenario, Lane lane)
{
    const double seconds = scenario.serviceMs / 1000;
    if (lane == Synchronous)
        return {seconds, scenario.isServiceFixed, scenario.failure, scenario.syncWorkers};
    if (lane == EventDriven)
        return {seconds,
                scenario.isServiceFixed,
                scenario.failure,
                scenario.consumers,
                scenario.maxDeliveries,
                scenario.retries};
    const Step &step = scenario.steps.at(lane - Validation);
    return {step.serviceMs / 1000, scenario.isServiceFixed, 0, step.consumers};
}

Attempt Attempt::draw(const Service &service, Draws &draws)
{
    const double length = draws.exponential();
    return {service.meanSeconds * (service.isFixed ? 1 : length),
            draws.uniform() < service.failure};
}

Draws drawsFor(std::uint64_t seed, Lane lane, Draws::Purpose purpose)
{
    return {seed, purpose, lane < Validation ? Synchronous : lane};
}

Station::Station(const Scenario &scenario, Lane lane)
    : m_firstDraws(drawsFor(scenario.seed, lane, Draws::Purpose::FirstAttempts)),
      m_laterDraws(drawsFor(scenario.seed, lane, Draws::Purpose::LaterAttempts))
{
    configure(Service::of(scenario, lane), false);
}

void Station::configure(const Service &service, bool isDown)
{
    m_service = service;
    m_isDown = isDown;
    m_work.resize(std::max<std::size_t>(m_work.size(), service.workers));
    m_idle.clear();
    for (std::size_t worker = service.workers; worker-- > 0;) {
        if (m_work[worker].attempt == 0)
            m_idle.push_back(worker);
    }
    startWaiting();
}

void Station::passTime(double time)
{
    const double span = time - std::exchange(m_time, time);
    m_totals.busySeconds += span * double(m_ends.size());
    m_totals.workerSeconds +=
        span * double(std::max<std::size_t>(m_service.workers, m_ends.size()));
    m_totals.unfinishedSeconds += span * double(m_totals.unfinished());
}

void Station::advanceTo(double time)
{
    while (nextEnd() <= time) {
        const auto [end, worker] = m_ends.top();
        passTime(end);
        m_ends.pop();
        finish(worker);
        startWaiting();
    }
    passTime(time);
}

void Station::arrive()
{
    ++m_totals.arrived;
    enqueue(m_time, 1);
    startWaiting();
}

void Station::replayFailed()
{
    m_totals.replayed += m_totals.failed;
    for (; m_totals.failed > 0; --m_totals.failed)
        enqueue(m_time, replayAttempt);
    startWaiting();
}

void Station::enqueue(double arrived, std::uint16_t attempt)
{
    m_waitingSince.push_back(arrived);
    m_waitingAttempts.push_back(attempt);
}

void Station::startWaiting()
{
    while (!m_waitingSince.empty() && !m_isDown && std::ssize(m_ends) < m_service.workers) {
        const double arrived = m_waitingSince.front();
        const int number = m_waitingAttempts.front();
        m_waitingSince.pop_front();
        m_waitingAttempts.pop_front();
        if (number == 1) {
            ++m_totals.started;
            m_totals.waitSeconds += m_time - arrived;
        }
        ++m_totals.attempts;
        const Attempt attempt = Attempt::draw(m_service, number == 1 ? m_firstDraws : m_laterDraws);
        const std::size_t worker = m_idle.back();
        m_idle.pop_back();
        m_work[worker] = {arrived, m_time, m_time + attempt.seconds, std::max(number, 1),
                          attempt.fails};
        m_ends.emplace(m_time + attempt.seconds, worker);
    }
}

void Station::finish(std::size_t worker)
{
    using namespace handlers;
    const Work work = std::exchange(m_work[worker], {});
    if (worker < std::size_t(m_service.workers))
        m_idle.push_back(worker);
    const FailureKind kind = m_service.retries ? FailureKind::Transient : FailureKind::Permanent;
    if (work.fails && fateAfter(kind, work.attempt, {m_service.maxAttempts}) == Fate::Retry) {
        ++m_totals.retried;
        m_lastTo[Retried] = worker;
        return enqueue(work.arrived, std::uint16_t(work.attempt + 1));
    }
    const double latency = m_time - work.arrived;
    ++(work.fails ? m_totals.failed : m_totals.completed);
    m_lastTo[work.fails ? Failed : Completed] = worker;
    if (!work.fails)
        m_latencies.add(latency);
    if (m_recent.size() < recentCount)
        m_recent.emplace_back();
    m_recent[m_finishedCount++ % recentCount] = {m_time, latency, work.fails};
}

} // namespace weir::simulation
