#pragma once

#include "core/json/node.h"
#include "core/message/message.h"

namespace weir::app {

/// Adds `name` as a string, or `name_base64` if the bytes are not UTF-8.
void addBytes(json::Node &object, const std::string &name, std::string_view bytes);
/// For a terminal: one line without control characters, and hex for what is not text.
std::string displayText(std::string_view bytes);

json::Node toJson(const Message &message);
std::string toText(const Message &message);

} // namespace weir::app
