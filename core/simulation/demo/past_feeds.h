#pragma once

#include "core/support/result.h"

namespace weir::workspace {
class Workspace;
}

namespace weir::demo {

/// Writes three weeks of a nightly feed into the first stage's ledger, before its engine starts.
/// One night is missing, and on one every row changed.
Result<> plantPastFeeds(const workspace::Workspace &workspace);

} // namespace weir::demo
