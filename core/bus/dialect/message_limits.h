#pragma once

#include "core/bus/dialect/names.h"
#include "core/message/message.h"

namespace weir::dialect {

/// Fails with TooLarge, naming the limit, if Service Bus would refuse the message for its size.
Result<> checkSize(const Message &message, std::size_t maxBytes = limit::messageBytes);

} // namespace weir::dialect
