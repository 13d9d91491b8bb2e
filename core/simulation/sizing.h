#pragma once

#include "core/simulation/scenario.h"

#include <optional>
#include <stop_token>
#include <vector>

namespace weir::simulation {

/// How many consumers, or synchronous workers, keep 95% of the documents within a latency target.
struct Sizing
{
    struct Row
    {
        int consumers = 0;
        double utilisation = 0;
        double chanceOfWaiting = 0;
        // The 95th percentiles; empty if the queue grows without end.
        std::optional<double> erlangLatency;
        std::optional<double> simulatedLatency;
    };

    // Each is empty if no number is enough.
    std::optional<int> erlangConsumers;
    std::optional<int> simulatedConsumers;
    std::vector<Row> rows; ///< Around those two.
    // The same for the synchronous side, which has no retries to work off.
    std::optional<int> erlangSyncWorkers;
    std::optional<int> simulatedSyncWorkers;

    std::string summary() const;
};

/// Erlang C takes service times as exponential, and a document's attempts as one.
Result<Sizing> size(const Scenario &scenario, double targetSeconds, const std::stop_token &stop);

} // namespace weir::simulation
