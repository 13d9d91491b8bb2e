#pragma once

#include "core/engine/metrics/health.h"
#include "core/engine/metrics/history.h"

namespace weir::metrics {

/// What a process has counted beside its stages, since it started.
struct ProcessFigures
{
    std::int64_t ignoredNotes = 0;
    std::int64_t reloads = 0;
    std::int64_t refusedReloads = 0;
    std::int64_t revertedReloads = 0;
    bool hasLastReloadFailed = false;
};

/// In Prometheus's text format. What is not known is left out, never given as zero.
std::string prometheusText(const Totals &totals, const EngineSnapshot &engine,
                           const BusSnapshot &bus, const std::vector<Alert> &alerts,
                           const Health &health, const ProcessFigures &process);

} // namespace weir::metrics
