#pragma once

#include "core/message/value.h"
#include "core/support/result.h"

namespace weir {

/// A value as people read and type it, with the name of its exact type.
struct TypedText
{
    std::string type;
    std::string text;

    /// A value that has no better form has the type "amqp", and its encoding in hex.
    static TypedText of(const Value &value);
    static std::vector<std::string> typeNames();
    /// Fails with what the type expects.
    Result<Value> toValue() const;

    bool operator==(const TypedText &) const = default;
};

} // namespace weir
