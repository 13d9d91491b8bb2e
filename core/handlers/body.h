#pragma once

#include "core/message/message.h"
#include "core/support/json/node.h"

namespace weir::handlers {

/// The body as UTF-8. It may be in UTF-8, or in UTF-16 or UTF-32 with a byte-order mark.
Result<std::string> textOf(const Message &message);
Result<json::Node> jsonOf(const Message &message);

} // namespace weir::handlers
