#pragma once

#include "app/weirctl/command.h"
#include "core/operations/feeds/send.h"

namespace weir::app {

/// Prints what sending the feed would change.
Result<> previewFeed(const Invocation &invocation, const feeds::CheckedFeed &checked,
                     const std::string &entity);

} // namespace weir::app
