#include "core/simulation/arrivals.h"

#include <algorithm>
#include <utility>

namespace weir::simulation {

Arrivals::Arrivals(const Scenario &scenario)
    : m_draws(scenario.seed, Draws::Purpose::Arrivals), m_rate(scenario.arrival),
      m_burstStart(scenario.burstAt),
      m_burstEnd(scenario.burstAt > 0 ? scenario.burstAt + Scenario::burstSeconds : 0)
{
    schedule(0);
}

void Arrivals::setRate(double perSecond, double time)
{
    if (std::exchange(m_rate, perSecond) != perSecond)
        schedule(time);
}

void Arrivals::burst(double time)
{
    m_burstStart = time;
    m_burstEnd = time + Scenario::burstSeconds;
    schedule(time);
}

void Arrivals::schedule(double time)
{
    double left = m_draws.exponential();
    for (const double edge : {m_burstStart, m_burstEnd}) {
        if (time >= edge)
            continue;
        const double rate = isBursting(time) ? Scenario::burstFactor * m_rate : m_rate;
        if (time + left / rate < edge) {
            m_next = time + left / rate;
            return;
        }
        left = std::max(0.0, left - (edge - time) * rate);
        time = edge;
    }
    m_next = time + left / m_rate;
}

} // namespace weir::simulation
