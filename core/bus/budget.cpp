#include "core/bus/budget.h"

#include <algorithm>

namespace weir::bus {
namespace {

using namespace std::chrono_literals;

// Spenders look at the clock ten times a second, so they may run a little ahead of it.
constexpr Milliseconds slack = 200ms;
constexpr Milliseconds throttlingPause = 2s;
constexpr double secondsToRecover = 60;

} // namespace

std::size_t Budget::burst() const
{
    return rate() == 0 ? SIZE_MAX : std::size_t(std::max(rate() / 10, 1));
}

double Budget::shareAt(Time time) const
{
    const double sincePause = std::max(toSeconds(time - m_pausedUntil.load()), 0.0);
    return std::min(m_shareAfterPause + sincePause / secondsToRecover, 1.0);
}

Budget::Time Budget::spend(std::int64_t credits)
{
    m_spent += credits;
    const int perSecond = rate();
    if (perSecond == 0)
        return {};
    const std::scoped_lock lock(m_mutex);
    const Time time = SteadyClock::now();
    const std::chrono::duration<double> cost(double(credits) / (perSecond * shareAt(time)));
    m_paidUntil =
        std::max(m_paidUntil, time) + std::chrono::duration_cast<SteadyClock::duration>(cost);
    return m_paidUntil - slack;
}

void Budget::noteThrottling()
{
    const std::scoped_lock lock(m_mutex);
    const Time time = SteadyClock::now();
    if (time < m_pausedUntil.load()) // The refusals of one burst count once.
        return;
    m_shareAfterPause = std::max(shareAt(time) / 2, 1.0 / 16);
    m_pausedUntil = time + throttlingPause;
}

Milliseconds Budget::waitFor(Time readyAt) const
{
    const Time time = SteadyClock::now();
    return std::chrono::ceil<Milliseconds>(std::max({readyAt, m_pausedUntil.load(), time}) - time);
}

} // namespace weir::bus
