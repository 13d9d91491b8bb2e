#pragma once

#include "core/message/encoding.h"
#include "core/support/time.h"

#include <optional>
#include <string>
#include <string_view>

namespace weir {

/// One AMQP value, kept as it was encoded, so that copying it keeps its exact type.
class Value
{
public:
    enum class Kind { Null, Boolean, Integer, Real, Text, Binary, Time, Uuid, Other };

    Value() = default;
    static Value fromEncoded(std::string_view wholeValue);

    static Value text(std::string_view text);
    static Value symbol(std::string_view text);
    static Value binary(std::string_view bytes);
    static Value boolean(bool value);
    static Value uint32(std::uint32_t value);
    static Value int32(std::int32_t value);
    static Value int64(std::int64_t value);
    static Value real(double value);
    static Value time(Timestamp value);

    Kind kind() const;
    bool isNull() const { return m_encoded == encoding::null; }
    const std::string &encoded() const { return m_encoded; }

    /// Each is empty for a value of another kind, or an integer that does not fit.
    std::optional<bool> asBoolean() const;
    std::optional<std::int64_t> asInteger() const;
    std::optional<double> asReal() const; ///< Integers too.
    std::optional<Timestamp> asTime() const;

    /// Text as it is, integers in decimal, times in ISO 8601, bytes in hex, null as nothing.
    /// A list or a map shows its items.
    std::string toText() const;

    bool operator==(const Value &) const = default;

private:
    explicit Value(std::string encoded) : m_encoded(std::move(encoded)) {}

    std::string m_encoded{encoding::null};
};

struct Property
{
    std::string name;
    Value value;

    bool operator==(const Property &) const = default;
};
using Properties = std::vector<Property>;

/// The entries of an encoded map; none if it is anything else.
Properties propertiesOf(std::string_view encodedMap);
/// The reverse. `key` is Value::text or Value::symbol.
Value mapOf(const Properties &entries, Value (*key)(std::string_view));
/// The value under exactly this name, or null.
Value valueIn(const Properties &entries, std::string_view name);

} // namespace weir
