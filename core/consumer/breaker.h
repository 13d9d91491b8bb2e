#pragma once

#include <cstdint>
#include <set>

namespace weir::consumer {

/// Tells a backend that is down from messages that are bad: it trips when so many different
/// messages have failed in a row.
class Breaker
{
public:
    /// A limit of 0 never trips.
    explicit Breaker(int limit) : m_limit(std::size_t(limit)) {}

    bool isTripped() const { return m_limit > 0 && m_streak.size() >= m_limit; }

    void noteFailure(std::int64_t sequence)
    {
        if (m_limit > 0 && !m_suspects.contains(sequence) && m_streak.size() < m_limit + maxExtra)
            m_streak.insert(sequence);
    }

    /// Messages that tripped it and still fail after the backend has answered are themselves at
    /// fault. They no longer count, or a run of them could hold the consumer up for ever.
    void noteSuccess()
    {
        if (isTripped())
            m_suspects = m_streak;
        m_streak.clear();
    }

private:
    static constexpr std::size_t maxExtra = 2000;

    std::size_t m_limit;
    std::set<std::int64_t> m_streak;
    std::set<std::int64_t> m_suspects;
};

} // namespace weir::consumer
