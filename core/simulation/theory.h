#pragma once

#include "core/simulation/scenario.h"

#include <optional>

// What queueing theory says about a scenario in the long run.
namespace weir::simulation {

/// On the event-driven side, on average.
double attemptsPerDocument(const Scenario &scenario);
/// The number of event-driven consumers that the arrivals would keep busy.
double offeredLoad(const Scenario &scenario);

double synchronousThroughput(const Scenario &scenario);
double eventDrivenThroughput(const Scenario &scenario);
/// 0.4 for 40% more, and below zero for fewer. Empty if the synchronous side completes nothing.
std::optional<double> throughputGain(const Scenario &scenario);

/// The chance that an arrival has to wait.
double erlangC(int servers, double load);
/// Of waiting plus service in an M/M/c queue. Empty if it is overloaded.
std::optional<double> latencyPercentile(int servers, double load, double meanService, double share);

} // namespace weir::simulation
