#pragma once

#include "core/support/json/node.h"

namespace weir::handlers {

/// Fails if a schema can come back to itself without stepping into the value, so that checking
/// would never end.
Result<> refuseCircles(const json::Node &schema);

} // namespace weir::handlers
