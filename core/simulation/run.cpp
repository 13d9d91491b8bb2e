#include "core/simulation/run.h"

#include "core/simulation/arrivals.h"

namespace weir::simulation {

Result<Outcome> run(const Scenario &scenario, Lane lane, const ProgressReport &report)
{
    constexpr int slices = 1000;
    Arrivals arrivals(scenario);
    Station station(scenario, lane);
    for (int slice = 1; slice <= slices; ++slice) {
        const double share = double(slice) / slices;
        for (const double end = scenario.seconds * share; arrivals.next() <= end; arrivals.pop()) {
            station.advanceTo(arrivals.next());
            station.arrive();
        }
        if (report && !report(share))
            return fail(ErrorKind::Cancelled, "Stopped.");
    }
    station.advanceTo(scenario.seconds);

    const Totals &totals = station.totals();
    const Histogram &latencies = station.latencies();
    return Outcome{totals,
                   double(totals.completed) / scenario.seconds,
                   totals.busySeconds / totals.workerSeconds,
                   totals.unfinishedSeconds / scenario.seconds,
                   totals.started > 0 ? std::optional(totals.waitSeconds / double(totals.started))
                                      : std::nullopt,
                   latencies.percentile(0.5),
                   latencies.percentile(0.95),
                   latencies.percentile(0.99)};
}

} // namespace weir::simulation
