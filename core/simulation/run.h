#pragma once

#include "core/simulation/station.h"

#include <functional>

namespace weir::simulation {

struct Outcome
{
    Totals totals;
    double throughput = 0;
    double utilisation = 0;
    double meanUnfinished = 0;
    // Each is empty if no document got so far.
    std::optional<double> meanWait;
    std::optional<double> medianLatency;
    std::optional<double> p95Latency;
    std::optional<double> p99Latency;
};

/// Gets the share that is done, now and then. False cancels the run.
using ProgressReport = std::function<bool(double)>;

/// One lane from the start to the scenario's end, without draining. The scenario must be checked.
Result<Outcome> run(const Scenario &scenario, Lane lane, const ProgressReport &report = {});

} // namespace weir::simulation
