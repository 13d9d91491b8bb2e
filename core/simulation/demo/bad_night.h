#pragma once

#include "core/support/result.h"

namespace weir::workspace {
class Workspace;
}

namespace weir::demo {

/// Leaves the dead letters of a bad night in the built-in project's sandbox, to practise on.
/// The sandbox must not have started yet.
Result<> plantBadNight(const workspace::Workspace &workspace);

} // namespace weir::demo
