#pragma once

#include "core/json/node.h"
#include "core/message/message.h"

namespace weir::exchange {

/// One message as Service Bus Explorer saves it, in an export or a sender's template.
Result<Message> fromExplorer(const json::Node &object);

} // namespace weir::exchange
