#include "core/message/value.h"

#include "core/support/text.h"

#include "core/message/decimal.h"
#include "core/message/type_codes.h"
#include <QUuid>
#include <QtEndian>
#include <algorithm>
#include <fmt/core.h>

// Scalars are read and written here, as a type code and big-endian bytes. Each message needs a
// few dozen of them, and Proton's codec spends a tenth of the stage's time on its node tree.
namespace weir {
namespace {

using namespace encoding::codes;

std::string sized(Code narrow, Code wide, std::string_view content)
{
    std::string bytes = content.size() <= UINT8_MAX ? fixed(narrow, std::uint8_t(content.size()))
                                                    : fixed(wide, std::uint32_t(content.size()));
    bytes += content;
    return bytes;
}

Code codeOf(const std::string &encoded)
{
    return Code(encoded.front());
}

template<typename T>
T numberIn(const std::string &encoded)
{
    return encoded.size() > sizeof(T) ? qFromBigEndian<T>(&encoded[1]) : T();
}

/// "{a: 1, b: [2, x]}". Anything else, and what lies too deep, is in hex.
std::string compoundText(std::string_view encoded, int depth = 0)
{
    constexpr int deepest = 16;
    const std::optional<encoding::Slices> items = encoding::itemsOf(encoded);
    if (!items || depth > deepest)
        return toHex(encoded);
    const bool isMap = (encoded.front() & 0xEF) == 0xC1;
    std::string text;
    for (std::size_t i = 0; i < items->size(); ++i) {
        const std::string_view item = (*items)[i];
        text += i == 0 ? "" : isMap && i % 2 == 1 ? ": " : ", ";
        text += item == encoding::null ? "null"
                : encoding::itemsOf(item) || encoding::describedOf(item)
                    ? compoundText(item, depth + 1)
                    : Value::fromEncoded(item).toText();
    }
    return isMap ? '{' + text + '}' : '[' + text + ']';
}

} // namespace

Value Value::fromEncoded(std::string_view wholeValue)
{
    return wholeValue.empty() ? Value() : Value(std::string(wholeValue));
}

Value Value::text(std::string_view text)
{
    return Value(sized(String8, String32, text));
}

Value Value::symbol(std::string_view text)
{
    return Value(sized(Symbol8, Symbol32, text));
}

Value Value::binary(std::string_view bytes)
{
    return Value(sized(Binary8, Binary32, bytes));
}

Value Value::boolean(bool value)
{
    return Value(std::string(1, char(value ? True : False)));
}

Value Value::uint32(std::uint32_t value)
{
    return Value(fixed(UInt, value));
}

Value Value::int32(std::int32_t value)
{
    return Value(fixed(Int, value));
}

Value Value::int64(std::int64_t value)
{
    return Value(fixed(Long, value));
}

Value Value::real(double value)
{
    return Value(fixed(Double, value));
}

Value Value::time(Timestamp value)
{
    return Value(fixed(Time, toUnixMs(value)));
}

Value::Kind Value::kind() const
{
    switch (codeOf(m_encoded)) {
    case Null:
        return Kind::Null;
    case True:
    case False:
    case Boolean:
        return Kind::Boolean;
    case Float:
    case Double:
        return Kind::Real;
    case String8:
    case String32:
    case Symbol8:
    case Symbol32:
        return Kind::Text;
    case Binary8:
    case Binary32:
        return Kind::Binary;
    case Time:
        return Kind::Time;
    case Uuid:
        return Kind::Uuid;
    default:
        return codeOf(m_encoded) == ULong || asInteger() ? Kind::Integer : Kind::Other;
    }
}

std::optional<bool> Value::asBoolean() const
{
    if (kind() != Kind::Boolean)
        return std::nullopt;
    return codeOf(m_encoded) == True || numberIn<std::uint8_t>(m_encoded) != 0;
}

std::optional<std::int64_t> Value::asInteger() const
{
    switch (codeOf(m_encoded)) {
    case UInt0:
    case ULong0:
        return 0;
    case UByte:
    case SmallUInt:
    case SmallULong:
        return numberIn<std::uint8_t>(m_encoded);
    case Byte:
    case SmallInt:
    case SmallLong:
        return numberIn<std::int8_t>(m_encoded);
    case UShort:
        return numberIn<std::uint16_t>(m_encoded);
    case Short:
        return numberIn<std::int16_t>(m_encoded);
    case UInt:
        return numberIn<std::uint32_t>(m_encoded);
    case Int:
        return numberIn<std::int32_t>(m_encoded);
    case Long:
        return numberIn<std::int64_t>(m_encoded);
    case ULong:
        if (const auto number = numberIn<std::int64_t>(m_encoded); number >= 0)
            return number;
        [[fallthrough]];
    default:
        return std::nullopt;
    }
}

std::optional<double> Value::asReal() const
{
    switch (codeOf(m_encoded)) {
    case Float:
        return numberIn<float>(m_encoded);
    case Double:
        return numberIn<double>(m_encoded);
    case ULong:
        return double(numberIn<std::uint64_t>(m_encoded));
    default:
        return asInteger();
    }
}

std::optional<Timestamp> Value::asTime() const
{
    if (codeOf(m_encoded) != Time)
        return std::nullopt;
    return fromUnixMs(numberIn<std::int64_t>(m_encoded));
}

std::string Value::toText() const
{
    if (const std::optional<encoding::Described> described = encoding::describedOf(m_encoded)) {
        const bool isNested = encoding::describedOf(described->value).has_value();
        return isNested ? toHex(m_encoded) : fromEncoded(described->value).toText();
    }
    switch (kind()) {
    case Kind::Null:
        return {};
    case Kind::Boolean:
        return *asBoolean() ? "true" : "false";
    case Kind::Integer:
        return asInteger() ? std::to_string(*asInteger())
                           : std::to_string(numberIn<std::uint64_t>(m_encoded));
    case Kind::Real:
        return codeOf(m_encoded) == Float ? fmt::format("{}", float(*asReal()))
                                          : fmt::format("{}", *asReal());
    case Kind::Text:
        return std::string(*encoding::contentOf(m_encoded));
    case Kind::Binary:
        return toHex(*encoding::contentOf(m_encoded));
    case Kind::Time:
        return isoText(*asTime());
    case Kind::Uuid:
        return QUuid::fromRfc4122(QByteArrayView(m_encoded).sliced(1))
            .toString(QUuid::WithoutBraces)
            .toStdString();
    default:
        if (const std::optional<std::string> decimal = encoding::decimalText(m_encoded))
            return *decimal;
        return compoundText(m_encoded);
    }
}

Properties propertiesOf(std::string_view encodedMap)
{
    const encoding::Slices items = encoding::itemsOf(encodedMap).value_or(encoding::Slices());
    Properties properties;
    for (std::size_t i = 0; i + 1 < items.size(); i += 2)
        properties.push_back(
            {Value::fromEncoded(items[i]).toText(), Value::fromEncoded(items[i + 1])});
    return properties;
}

Value mapOf(const Properties &entries, Value (*key)(std::string_view))
{
    std::vector<std::string> items;
    for (const auto &[name, value] : entries)
        items.insert(items.end(), {key(name).encoded(), value.encoded()});
    return Value::fromEncoded(encoding::map({items.begin(), items.end()}));
}

Value valueIn(const Properties &entries, std::string_view name)
{
    const auto found = std::ranges::find(entries, name, &Property::name);
    return found == entries.end() ? Value() : found->value;
}

} // namespace weir
