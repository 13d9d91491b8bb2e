#pragma once

#include "core/message/message.h"

#include <functional>

namespace weir::archive {

/// A line of an export: the message for people, and under `amqp` the message itself.
std::string exportLine(const Message &message);

using MessageVisitor = std::function<Result<>(Message &message, std::int64_t line)>;
/// Reads an export, or a file saved by Service Bus Explorer. An error names its line. It ends
/// early at a line that is far too long for a message of `maxMessageBytes`.
Result<> readMessageFile(const std::string &path, const MessageVisitor &visit,
                         std::size_t maxMessageBytes = SIZE_MAX);

} // namespace weir::archive
