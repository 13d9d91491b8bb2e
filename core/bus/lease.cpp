#include "core/bus/lease.h"

#include <algorithm>

namespace weir::bus {

using namespace std::chrono_literals;

Lease Lease::until(std::optional<Timestamp> lockEnd)
{
    Lease lease = renewed(lockEnd);
    if (lockEnd && *lockEnd <= now()) // It lay in the socket, or the clocks disagree.
        lease.doubt();
    return lease;
}

// Half-way to the lock's end. The upper bound keeps usual locks safe when clocks disagree.
Lease Lease::renewed(std::optional<Timestamp> lockEnd)
{
    constexpr Milliseconds soonest = 200ms;
    constexpr Milliseconds latest = 10s;
    const Timestamp time = now();
    const Milliseconds wait = std::clamp(lockEnd ? (*lockEnd - time) / 2 : latest, soonest, latest);
    Lease lease;
    lease.m_renewAt = SteadyClock::now() + wait;
    lease.m_certainUntil = time + wait * 7 / 4;
    return lease;
}

void Lease::doubt()
{
    m_renewAt = {};
    m_certainUntil = {};
}

void Lease::keep(Time time, const std::function<Management::Renewal()> &request)
{
    if (m_certainUntil != Timestamp() && now() >= m_certainUntil) // Steady time may have stood.
        doubt();
    if (!m_renewal && !m_isLost && time >= m_renewAt)
        m_renewal = request();
    const auto lockEnd = m_renewal ? m_renewal() : std::nullopt;
    if (!lockEnd)
        return;
    if (*lockEnd) {
        *this = renewed(**lockEnd);
        return;
    }
    m_renewal = {};
    m_renewAt = time + 1s;
    m_isLost = lockEnd->error().kind == ErrorKind::LockLost;
    if (m_isLost)
        m_certainUntil = {};
}

} // namespace weir::bus
