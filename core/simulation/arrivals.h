#pragma once

#include "core/simulation/draws.h"
#include "core/simulation/scenario.h"

namespace weir::simulation {

/// The times of a Poisson process whose rate may change, and may burst.
class Arrivals
{
public:
    explicit Arrivals(const Scenario &scenario);

    double next() const { return m_next; }
    void pop() { schedule(m_next); }

    // The process has no memory, so drawing the next arrival anew changes nothing else.
    void setRate(double perSecond, double time);
    void burst(double time);
    bool isBursting(double time) const { return time >= m_burstStart && time < m_burstEnd; }

private:
    void schedule(double time);

    Draws m_draws;
    double m_rate;
    double m_burstStart;
    double m_burstEnd;
    double m_next = 0;
};

} // namespace weir::simulation
