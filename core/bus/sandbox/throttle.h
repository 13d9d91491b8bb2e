#pragma once

#include "core/bus/sandbox/faults.h"
#include "core/bus/sandbox/ruling.h"
#include "core/bus/sandbox/spending.h"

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
    Ruling<> chargeForPeek(std::int64_t credits);
    void countIn(std::shared_ptr<Spending> spending) { m_spending = std::move(spending); }

private:
    const Faults &m_faults;
    SteadyClock::time_point m_secondEnds;
    std::int64_t m_used = 0;
    std::shared_ptr<Spending> m_spending = std::make_shared<Spending>();
};

} // namespace weir::sandbox
