#pragma once

#include "core/bus/management.h"

namespace weir::bus {

/// When a lock is to be renewed, and the renewal that is under way.
class Lease
{
public:
    using Time = SteadyClock::time_point;

    static Lease until(std::optional<Timestamp> lockEnd);

    /// Calls `request` when the time has come, and takes in its answer later.
    void keep(Time time, const std::function<Management::Renewal()> &request);
    bool isRenewing() const { return bool(m_renewal); }
    void endNoLaterThan(const Lease &other) { m_renewAt = std::min(m_renewAt, other.m_renewAt); }

private:
    Time m_renewAt = Time::max();
    Management::Renewal m_renewal;
};

} // namespace weir::bus
