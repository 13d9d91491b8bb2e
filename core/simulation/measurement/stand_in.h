#pragma once

#include "core/handlers/catalog.h"
#include "core/simulation/scenario.h"

namespace weir::measurement {

/// The settings of a handler that takes as long, and fails as often, as the lane's simulated
/// workers. A message's body must be its number, from 0: its first attempt then goes exactly as
/// in the simulation.
handlers::Settings standInFor(const simulation::Scenario &scenario, simulation::Lane lane);

} // namespace weir::measurement
