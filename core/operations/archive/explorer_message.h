#pragma once

#include "core/message/message.h"
#include "core/support/json/node.h"

namespace weir::archive {

/// One message as Service Bus Explorer saves it, in an export or a sender's template.
Result<Message> fromExplorer(const json::Node &object);

} // namespace weir::archive
