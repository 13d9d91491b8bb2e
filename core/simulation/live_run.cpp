#include "core/simulation/live_run.h"

namespace weir::simulation {

LiveRun::LiveRun(const Scenario &scenario) : m_scenario(scenario), m_arrivals(scenario)
{
    for (std::size_t lane = 0; lane < LaneCount; ++lane)
        m_stations.emplace_back(scenario, Lane(lane));
}

void LiveRun::change(const Scenario &scenario)
{
    m_scenario.steps = scenario.steps;
    if (std::exchange(m_scenario, scenario) != scenario)
        m_lastChange = sample();
    m_arrivals.setRate(scenario.arrival, m_time);
    configure();
}

void LiveRun::setOutage(bool isDown)
{
    m_hasOutage = isDown;
    configure();
}

void LiveRun::replayDeadLetters()
{
    const std::int64_t count = m_stations[EventDriven].totals().failed;
    if (count > maxUnfinished)
        return;
    m_stations[EventDriven].replayFailed();
    m_lastChange.lanes[EventDriven].totals.failed = 0;
}

void LiveRun::configure()
{
    for (std::size_t lane = 0; lane < LaneCount; ++lane)
        m_stations[lane].configure(Service::of(m_scenario, Lane(lane)),
                                   m_hasOutage && lane < Validation);
}

bool LiveRun::isFull() const
{
    std::int64_t unfinished = 0;
    for (const Station &station : m_stations)
        unfinished += station.totals().unfinished();
    return unfinished >= maxUnfinished;
}

void LiveRun::advanceTo(double time)
{
    constexpr auto samplesKept = std::size_t(3600 / sampleSeconds);
    while (m_time < time && !isFull()) {
        const double nextSample = m_samples.back().time + sampleSeconds;
        m_time = std::min(time, nextSample);
        for (; m_arrivals.next() <= m_time; m_arrivals.pop()) {
            for (Station &station : m_stations) {
                station.advanceTo(m_arrivals.next());
                station.arrive();
            }
        }
        for (Station &station : m_stations)
            station.advanceTo(m_time);
        if (m_time == nextSample)
            m_samples.push_back(sample());
        if (m_samples.size() > samplesKept)
            m_samples.pop_front();
    }
}

void LiveRun::step()
{
    advanceTo(std::min(
        {m_arrivals.next(), m_stations[Synchronous].nextEnd(), m_stations[EventDriven].nextEnd()}));
}

LiveRun::Sample LiveRun::sample() const
{
    Sample result{m_time};
    for (std::size_t lane = 0; lane < LaneCount; ++lane)
        result.lanes[lane] = read(Lane(lane));
    return result;
}

Reading LiveRun::read(Lane lane) const
{
    const Station &station = m_stations[lane];
    Reading reading{station.totals(), station.backlog()};
    const auto steps = std::min(m_samples.size(), std::size_t(windowSeconds / sampleSeconds));
    const Sample &start = m_samples[m_samples.size() - steps];
    const Totals &before = start.lanes[lane].totals;
    if (m_time > start.time) {
        reading.throughput =
            double(reading.totals.completed - before.completed) / (m_time - start.time);
        reading.utilisation = (reading.totals.busySeconds - before.busySeconds)
                              / (reading.totals.workerSeconds - before.workerSeconds);
    }

    std::vector<double> latencies;
    double answerSeconds = 0;
    int answers = 0;
    for (const Station::Finished &finished : station.recent()) {
        if (finished.time < start.time)
            continue;
        answerSeconds += finished.latency;
        ++answers;
        if (!finished.hasFailed)
            latencies.push_back(finished.latency);
    }
    // Behind a growing queue, those just answered have waited far less than a new caller will.
    const double ahead =
        double(reading.backlog) * station.service().meanSeconds / station.service().workers;
    if (lane != Synchronous)
        reading.callerWait = 0;
    else if (answers > 0 || ahead > 0)
        reading.callerWait = std::max(ahead, answerSeconds / std::max(answers, 1));
    if (latencies.empty())
        return reading;
    std::ranges::sort(latencies);
    const auto at = [&latencies](double share) {
        return latencies[std::size_t(share * double(latencies.size()))];
    };
    reading.medianLatency = at(0.5);
    reading.p95Latency = at(0.95);
    reading.p99Latency = at(0.99);
    return reading;
}

} // namespace weir::simulation
