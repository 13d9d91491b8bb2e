#pragma once

#include "core/message/message.h"

namespace weir::app {

/// For a terminal: one line without control characters, and hex for what is not text.
std::string displayText(std::string_view bytes);

std::string toText(const Message &message);

} // namespace weir::app
