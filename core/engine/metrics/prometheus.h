#pragma once

#include "core/engine/metrics/history.h"

namespace weir::metrics {

/// In Prometheus's text format. What is not known is left out, never given as zero.
std::string prometheusText(const Totals &totals, const EngineSnapshot &engine,
                           const BusSnapshot &bus, const std::vector<Alert> &alerts);

} // namespace weir::metrics
