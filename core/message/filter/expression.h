#pragma once

#include "core/message/message.h"

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace weir::filter {

/// What a missing or null property evaluates to, and all that is computed from one.
using Unknown = std::monostate;
using Operand = std::variant<Unknown, bool, std::int64_t, double, std::string>;

enum class Operation {
    Constant,
    UserProperty,   ///< The one operand gives its name.
    SystemProperty, ///< Likewise.
    NewId,
    Exists,
    IsNull,
    In,
    Like, ///< Text, pattern and perhaps an escape character.
    Not,
    And,
    Or,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
};

struct Expression
{
    Operation operation = Operation::Constant;
    std::vector<Expression> operands;
    Operand constant;
    bool readsTimes = false; ///< On a comparison in a search.

    bool isProperty() const
    {
        return operation == Operation::UserProperty || operation == Operation::SystemProperty;
    }
};

Value toValue(const Operand &operand);

bool isSystemProperty(std::string_view name);
/// The value of `sys.NAME`; null if the message has none.
Value systemProperty(const Message &message, std::string_view name);

} // namespace weir::filter
