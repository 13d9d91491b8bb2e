#pragma once

#include "core/simulation/draws.h"
#include "core/simulation/histogram.h"
#include "core/simulation/scenario.h"

#include <deque>
#include <limits>
#include <queue>

namespace weir::simulation {

constexpr double never = std::numeric_limits<double>::infinity();

/// How one lane works.
struct Service
{
    double meanSeconds = 0;
    bool isFixed = false;
    double failure = 0;
    int workers = 0;
    int maxAttempts = 1;
    bool retries = false;

    static Service of(const Scenario &scenario, Lane lane);
};

struct Attempt
{
    double seconds = 0;
    bool fails = false;

    /// Always takes two draws, so that the n-th document meets the same luck in every lane.
    static Attempt draw(const Service &service, Draws &draws);
};

/// The two sides share their streams, and each step has its own.
Draws drawsFor(std::uint64_t seed, Lane lane, Draws::Purpose purpose);

/// All of these only grow, except that a replay takes from `failed`.
struct Totals
{
    std::int64_t arrived = 0;
    std::int64_t started = 0;  ///< Documents whose first attempt has begun.
    std::int64_t attempts = 0; ///< Begun.
    std::int64_t completed = 0;
    std::int64_t failed = 0; ///< Lost to the caller, or dead-lettered.
    std::int64_t retried = 0;
    std::int64_t replayed = 0;
    double waitSeconds = 0;       ///< Before first attempts.
    double busySeconds = 0;       ///< Of all workers.
    double workerSeconds = 0;     ///< Busy or not.
    double unfinishedSeconds = 0; ///< The number unfinished, summed over time.

    std::int64_t unfinished() const { return arrived - completed - failed; }
};

/// A queue and its workers, in simulated time.
class Station
{
public:
    enum Ending { Completed, Retried, Failed, EndingCount };

    struct Work
    {
        double arrived = 0;
        double start = 0;
        double end = 0;
        int attempt = 0; ///< Zero while the worker is idle.
        bool fails = false;
    };

    struct Finished
    {
        double time;
        double latency;
        bool hasFailed;
    };

    Station(const Scenario &scenario, Lane lane);

    /// Attempts under way go on as they began. Workers that are down start no more.
    void configure(const Service &service, bool isDown);
    void advanceTo(double time);
    /// At the time to which it has been advanced.
    void arrive();
    /// They join the tail as new documents, whose latency starts now.
    void replayFailed();

    const Service &service() const { return m_service; }
    const Totals &totals() const { return m_totals; }
    std::int64_t backlog() const { return std::ssize(m_waitingSince); }
    /// Whether the document at this place in the queue has failed before.
    bool isRetry(std::size_t place) const { return m_waitingAttempts[place] != 1; }
    const std::vector<Work> &workers() const { return m_work; }
    std::size_t lastTo(Ending ending) const { return m_lastTo[ending]; }
    double nextEnd() const { return m_ends.empty() ? never : m_ends.top().first; }
    /// Of completed documents, from arrival to completion.
    const Histogram &latencies() const { return m_latencies; }
    /// The last few hundred documents, in no order.
    const std::vector<Finished> &recent() const { return m_recent; }

private:
    using End = std::pair<double, std::size_t>;

    void passTime(double time);
    void enqueue(double arrived, std::uint16_t attempt);
    void startWaiting();
    void finish(std::size_t worker);

    Service m_service;
    bool m_isDown = false;
    Draws m_firstDraws;
    Draws m_laterDraws;
    double m_time = 0;
    Totals m_totals;
    // Apart, since a struct's padding would add 300 MB to the largest run.
    std::deque<double> m_waitingSince;
    std::deque<std::uint16_t> m_waitingAttempts;
    std::vector<Work> m_work;
    std::vector<std::size_t> m_idle;
    std::priority_queue<End, std::vector<End>, std::greater<>> m_ends;
    std::array<std::size_t, EndingCount> m_lastTo{};
    Histogram m_latencies;
    std::vector<Finished> m_recent;
    std::size_t m_finishedCount = 0;
};

} // namespace weir::simulation
