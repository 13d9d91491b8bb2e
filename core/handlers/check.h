#pragma once

#include "core/message/message.h"

namespace weir::handlers {

struct Breach
{
    std::string place; ///< A JSON pointer or a property; empty for the whole body.
    std::string rule;
    std::string problem;
};

/// Gives the first rule that a message breaks. Threads may share it.
using Check = std::function<std::optional<Breach>(const Message &)>;

Result<Check> builtInCheck(const std::string &name);
/// Reads a JSON Schema of draft 7. One that asks for more than is checked is refused.
Result<Check> schemaCheck(const std::string &path);

} // namespace weir::handlers
