#pragma once

#include "core/bus/management.h"

namespace weir::bus {

/// When a lock is to be renewed, the renewal that is under way, and whether the lock still holds.
class Lease
{
public:
    using Time = SteadyClock::time_point;

    static Lease until(std::optional<Timestamp> lockEnd);

    /// Calls `request` when the time has come, and takes in its answer later.
    void keep(Time time, const std::function<Management::Renewal()> &request);
    bool isRenewing() const { return bool(m_renewal); }
    void endNoLaterThan(const Lease &other) { m_renewAt = std::min(m_renewAt, other.m_renewAt); }

    /// After this the lock may be gone, until a renewal shows otherwise. It is wall time, which
    /// goes on while the machine sleeps.
    Timestamp certainUntil() const { return m_certainUntil; }
    bool isLost() const { return m_isLost; }
    /// Renews it at once, and trusts it no longer meanwhile.
    void doubt();

private:
    static Lease renewed(std::optional<Timestamp> lockEnd);

    Time m_renewAt = Time::max();
    Timestamp m_certainUntil = Timestamp::max();
    bool m_isLost = false;
    Management::Renewal m_renewal;
};

} // namespace weir::bus
