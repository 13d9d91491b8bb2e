#pragma once

#include "core/simulation/scenario.h"

#include <functional>
#include <stop_token>

// A scenario played through the real engine, beside its simulation.
namespace weir::measurement {

/// The documents completed so far in each lane.
struct Moment
{
    double seconds = 0;
    std::array<std::int64_t, simulation::LaneCount> simulated{};
    std::array<std::int64_t, simulation::LaneCount> measured{};
};

/// Blocks for the scenario's `seconds` of real time, and reports twice a second. It makes a sandbox
/// of its own in a temporary folder, and knows no other bus.
Result<Moment> play(const simulation::Scenario &scenario,
                    const std::function<void(const Moment &)> &report, const std::stop_token &stop);

} // namespace weir::measurement
