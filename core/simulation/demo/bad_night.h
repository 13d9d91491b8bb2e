#pragma once

#include "core/support/result.h"

#include <memory>

namespace weir::workspace {
class Workspace;
}

namespace weir::demo {

/// The built-in project and a shop's queues, on a new sandbox with the failures of a bad night to
/// practise on.
Result<std::shared_ptr<workspace::Workspace>> openAfterBadNight(const std::string &dataFolder);

} // namespace weir::demo
