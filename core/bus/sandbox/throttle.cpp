#include "core/bus/sandbox/throttle.h"

#include <algorithm>
#include <climits>

namespace weir::sandbox {

std::int64_t Throttle::left()
{
    if (m_faults.creditsPerSecond == 0)
        return INT_MAX;
    if (const auto time = SteadyClock::now(); time >= m_secondEnds) {
        m_secondEnds = time + std::chrono::seconds(1);
        m_used = 0;
    }
    return std::max<std::int64_t>(m_faults.creditsPerSecond - m_used, 0);
}

Ruling<> Throttle::charge(std::int64_t credits)
{
    if (left() == 0 && credits > 0) {
        ++*m_faults.timesThrottled;
        return refuse(
            dialect::condition::busy,
            "The request was throttled (error code 50009). Wait 2 seconds and try again.");
    }
    m_used += credits;
    m_spending->credits += credits;
    return {};
}

Ruling<> Throttle::chargeForPeek(std::int64_t credits)
{
    WEIR_TRY(charge(credits));
    m_spending->onPeeks += credits;
    return {};
}

} // namespace weir::sandbox
