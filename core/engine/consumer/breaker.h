#pragma once

#include "core/support/time.h"

#include <set>
#include <unordered_map>

namespace weir::consumer {

/// Tells a backend that is down from messages that are bad. It trips when so many different
/// messages have failed in a row, or when two have and one of them is about to be given up.
/// Messages go by their sequence numbers.
class Breaker
{
public:
    using Time = SteadyClock::time_point;

    /// A limit of 0 never trips by itself.
    explicit Breaker(int limit) : m_limit(std::size_t(limit)) {}

    bool isTripped() const { return m_isTripped; }
    std::size_t failuresInARow() const { return m_streak.size(); }

    void noteFailure(std::int64_t sequence);
    /// An answer shows only that the backend was there when its attempt started.
    void noteAnswer(Time started);
    /// The message has left the queue.
    void forget(std::int64_t sequence) { m_firstFailures.erase(sequence); }

    /// The backend has answered another message since this one first failed, and has not begun
    /// to fail several others since.
    bool isOwnFault(std::int64_t sequence) const;
    /// Gives whether it is tripped now.
    bool tripIfSeveralFail();
    void trip() { m_isTripped = true; }
    /// Messages that tripped it no longer count, or a run of them could hold the consumer up for
    /// ever.
    void reset();

private:
    bool doSeveralFail() const;

    std::size_t m_limit;
    bool m_isTripped = false;
    std::unordered_map<std::int64_t, Time> m_firstFailures;
    std::unordered_map<std::int64_t, Time> m_streak; ///< With their first failures.
    std::size_t m_counted = 0;
    std::set<std::int64_t> m_suspects;
    Time m_lastAnswer;
};

} // namespace weir::consumer
