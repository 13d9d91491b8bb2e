#pragma once

#include "core/message/message.h"

namespace weir::filter {

bool isSystemProperty(std::string_view name);
/// The value of `sys.NAME`; null if the message has none.
Value systemProperty(const Message &message, std::string_view name);

} // namespace weir::filter
