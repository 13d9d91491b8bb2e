#include "core/simulation/theory.h"

#include <algorithm>
#include <cmath>

namespace weir::simulation {

double attemptsPerDocument(const Scenario &scenario)
{
    const int most = scenario.retries ? scenario.maxDeliveries : 1;
    return scenario.failure == 1 ? most
                                 : (1 - std::pow(scenario.failure, most)) / (1 - scenario.failure);
}

double offeredLoad(const Scenario &scenario)
{
    return scenario.arrival * attemptsPerDocument(scenario) * scenario.serviceMs / 1000;
}

double synchronousThroughput(const Scenario &scenario)
{
    return std::min(scenario.arrival, scenario.syncWorkers * 1000 / scenario.serviceMs)
           * (1 - scenario.failure);
}

double eventDrivenThroughput(const Scenario &scenario)
{
    const double attemptsPerSecond = std::min(scenario.arrival * attemptsPerDocument(scenario),
                                              scenario.consumers * 1000 / scenario.serviceMs);
    return attemptsPerSecond * (1 - scenario.failure);
}

std::optional<double> throughputGain(const Scenario &scenario)
{
    const double synchronous = synchronousThroughput(scenario);
    return synchronous > 0 ? std::optional(eventDrivenThroughput(scenario) / synchronous - 1)
                           : std::nullopt;
}

double erlangC(int servers, double load)
{
    if (load >= servers)
        return 1;
    double blocking = 1; // Erlang B, by its recurrence, which cannot overflow.
    for (int n = 1; n <= servers; ++n)
        blocking = load * blocking / (n + load * blocking);
    return blocking / (1 - load / servers * (1 - blocking));
}

std::optional<double> latencyPercentile(int servers, double load, double meanService, double share)
{
    if (load >= servers)
        return std::nullopt;
    const double waits = erlangC(servers, load);
    const double spare = servers - load;
    // The chance of taking longer than t mean service times.
    const auto tail = [&](double t) {
        const double both = std::abs(spare - 1) < 1e-6
                                ? t * std::exp(-t)
                                : (std::exp(-t) - std::exp(-spare * t)) / (spare - 1);
        return std::exp(-t) + waits * both;
    };
    double low = 0;
    double high = 50 * (1 + 1 / spare);
    for (int halving = 0; halving < 80; ++halving) {
        const double middle = (low + high) / 2;
        (tail(middle) > 1 - share ? low : high) = middle;
    }
    return high * meanService;
}

} // namespace weir::simulation
