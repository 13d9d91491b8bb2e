#pragma once

#include "core/message/message.h"
#include "core/support/json/node.h"

namespace weir::archive {

/// Adds `name` if the bytes are UTF-8, and otherwise `name`_base64.
void addBytes(json::Node &object, const std::string &name, std::string_view bytes);

json::Node toJson(const Message &message);
/// The same, with `reason` and `description`.
json::Node deadLetterJson(const Message &message);
/// Valid UTF-8, although a sender can put any bytes in an AMQP string.
std::string jsonLine(const json::Node &object);

} // namespace weir::archive
