#pragma once

#include "core/simulation/arrivals.h"
#include "core/simulation/station.h"

namespace weir::simulation {

/// One lane at one moment. Rates and times are over the last few seconds.
struct Reading
{
    Totals totals;
    std::int64_t backlog = 0;
    double throughput = 0;
    double utilisation = 0;
    // Each is empty if nothing has finished of late.
    std::optional<double> callerWait; ///< Only a synchronous caller waits at all.
    std::optional<double> medianLatency;
    std::optional<double> p95Latency;
    std::optional<double> p99Latency;
};

/// Every lane, without an end, open to changes as it goes. Its owner supplies the time.
class LiveRun
{
public:
    static constexpr double sampleSeconds = 0.5;
    static constexpr double windowSeconds = 5;
    static constexpr std::int64_t maxUnfinished = 10'000'000;

    struct Sample
    {
        double time = 0;
        std::array<Reading, LaneCount> lanes;
    };

    explicit LiveRun(const Scenario &scenario);

    const Scenario &scenario() const { return m_scenario; }
    /// All but the seed and the planned burst take effect at once.
    void change(const Scenario &scenario);
    void burst() { m_arrivals.burst(m_time); }
    /// Takes the workers of both sides down.
    void setOutage(bool isDown);
    void replayDeadLetters();

    /// Stops early once it is full.
    void advance(double seconds) { advanceTo(m_time + seconds); }
    /// To the next arrival or end of an attempt on either side.
    void step();

    double time() const { return m_time; }
    bool isBursting() const { return m_arrivals.isBursting(m_time); }
    bool hasOutage() const { return m_hasOutage; }
    /// So many documents are waiting that it goes no further.
    bool isFull() const;
    const Station &station(Lane lane) const { return m_stations[lane]; }
    Reading read(Lane lane) const;
    /// Of the last hour.
    const std::deque<Sample> &samples() const { return m_samples; }
    /// The totals when the sides' settings last changed.
    const Sample &lastChange() const { return m_lastChange; }

private:
    void advanceTo(double time);
    void configure();
    Sample sample() const;

    Scenario m_scenario;
    Arrivals m_arrivals;
    std::vector<Station> m_stations;
    double m_time = 0;
    bool m_hasOutage = false;
    std::deque<Sample> m_samples{1};
    Sample m_lastChange;
};

} // namespace weir::simulation
