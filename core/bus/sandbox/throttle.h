#pragma once

#include "core/bus/sandbox/faults.h"
#include "core/bus/sandbox/ruling.h"

namespace weir::sandbox {

/// Counts credits second by second, as the Standard tier does, if the faults set a limit.
class Throttle
{
public:
    explicit Throttle(const Faults &faults) : m_faults(faults) {}

    /// Of this second.
    std::int64_t left();
    /// Takes the credits, unless none are left.
    Ruling<> charge(std::int64_t credits);

private:
    const Faults &m_faults;
    SteadyClock::time_point m_secondEnds;
    std::int64_t m_used = 0;
};

} // namespace weir::sandbox
