#pragma once

#include "core/message/message.h"

#include <functional>

namespace weir::exchange {

/// A line of an export: the message for people, and under `amqp` the message itself.
std::string exportLine(const Message &message);

using MessageVisitor = std::function<Result<>(Message &message, std::int64_t line)>;
/// Reads an export, or a file saved by Service Bus Explorer. An error names its line.
Result<> readMessageFile(const std::string &path, const MessageVisitor &visit);

} // namespace weir::exchange
