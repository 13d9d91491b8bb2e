#pragma once

#include "core/project/workspace/workspace.h"

namespace weir::demo {

constexpr const char *shopOrders = "orders";

/// The shop's own consumer, behind its error queue. It completes the orders that have been mended,
/// and dead-letters the others. On a bus without the shop it ends at once.
Result<> handleOrders(const workspace::Workspace &workspace, const std::stop_token &stop);

} // namespace weir::demo
