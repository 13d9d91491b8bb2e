#include "core/bus/lease.h"

#include <algorithm>

namespace weir::bus {

using namespace std::chrono_literals;

// Half-way to the lock's end. The upper bound keeps usual locks safe when clocks disagree.
Lease Lease::until(std::optional<Timestamp> lockEnd)
{
    constexpr Milliseconds soonest = 200ms;
    constexpr Milliseconds latest = 10s;
    Lease lease;
    lease.m_renewAt =
        SteadyClock::now() + std::clamp(lockEnd ? (*lockEnd - now()) / 2 : latest, soonest, latest);
    return lease;
}

void Lease::keep(Time time, const std::function<Management::Renewal()> &request)
{
    if (!m_renewal && time >= m_renewAt)
        m_renewal = request();
    const auto lockEnd = m_renewal ? m_renewal() : std::nullopt;
    if (!lockEnd)
        return;
    const bool isLost = !*lockEnd && lockEnd->error().kind == ErrorKind::LockLost;
    *this = isLost ? Lease() : until(lockEnd->value_or(now() + 2s));
}

} // namespace weir::bus
