#include "core/engine/consumer/breaker.h"

#include <algorithm>
#include <utility>

namespace weir::consumer {
namespace {

// A message that another process finishes is never forgotten here.
constexpr std::size_t mostRemembered = 50'000;

} // namespace

void Breaker::noteFailure(std::int64_t sequence)
{
    if (m_firstFailures.size() >= mostRemembered)
        m_firstFailures.clear();
    const Time first = m_firstFailures.try_emplace(sequence, SteadyClock::now()).first->second;
    if (m_streak.size() < mostRemembered && m_streak.try_emplace(sequence, first).second
        && !m_suspects.contains(sequence) && ++m_counted == m_limit)
        trip();
}

void Breaker::noteAnswer(Time started)
{
    m_lastAnswer = std::max(m_lastAnswer, started);
    reset();
}

bool Breaker::isOwnFault(std::int64_t sequence) const
{
    const auto first = m_firstFailures.find(sequence);
    return m_limit == 0
           || (first != m_firstFailures.end() && first->second < m_lastAnswer && !doSeveralFail());
}

bool Breaker::doSeveralFail() const
{
    const auto isNew = [this](const auto &entry) { return entry.second >= m_lastAnswer; };
    return std::ranges::count_if(m_streak, isNew) > 1;
}

bool Breaker::tripIfSeveralFail()
{
    if (doSeveralFail())
        trip();
    return m_isTripped;
}

void Breaker::reset()
{
    if (std::exchange(m_isTripped, false)) {
        m_suspects.clear();
        for (const auto &entry : m_streak)
            m_suspects.insert(entry.first);
    }
    if (!m_streak.empty()) // Clearing costs as much as the map was ever large.
        m_streak = {};
    m_counted = 0;
}

} // namespace weir::consumer
