#include "core/message/typed_text.h"

#include "core/message/decimal.h"
#include "core/message/type_codes.h"
#include "core/support/text.h"

#include <QDateTime>
#include <QUuid>

#include <charconv>

namespace weir {
namespace {

using namespace encoding::codes;
using Parsed = std::optional<Value>;

template<typename T, Code code>
Parsed number(std::string_view text)
{
    text = trimmed(text);
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size())
        return std::nullopt;
    return Value::fromEncoded(fixed(code, value));
}

template<Code code>
Parsed decimal(std::string_view text)
{
    const std::optional<std::string> bytes = encoding::encodedDecimal(code, trimmed(text));
    return bytes ? Parsed(Value::fromEncoded(*bytes)) : Parsed();
}

Parsed boolean(std::string_view text)
{
    const std::string word = caseFolded(trimmed(text));
    return word == "true" || word == "false" ? Parsed(Value::boolean(word == "true")) : Parsed();
}

Parsed time(std::string_view text)
{
    const QDateTime parsed =
        QDateTime::fromString(QString::fromUtf8(trimmed(text)), Qt::ISODateWithMs);
    if (!parsed.isValid() || parsed.timeSpec() == Qt::LocalTime)
        return std::nullopt;
    return Value::time(fromUnixMs(parsed.toMSecsSinceEpoch()));
}

Parsed uuid(std::string_view text)
{
    const QUuid parsed = QUuid::fromString(QString::fromUtf8(trimmed(text)));
    if (parsed.isNull() && trimmed(text) != "00000000-0000-0000-0000-000000000000")
        return std::nullopt;
    return Value::fromEncoded(char(Uuid) + parsed.toRfc4122().toStdString());
}

std::optional<std::string> fromHex(std::string_view text)
{
    const QByteArray digits = QByteArray::fromStdString(caseFolded(text)).replace(" ", "");
    const QByteArray bytes = QByteArray::fromHex(digits);
    return bytes.toHex() == digits ? std::optional(bytes.toStdString()) : std::nullopt;
}

Parsed binary(std::string_view text)
{
    const std::optional<std::string> bytes = fromHex(text);
    return bytes ? Parsed(Value::binary(*bytes)) : Parsed();
}

Parsed encoded(std::string_view text)
{
    const std::string bytes = fromHex(text).value_or("");
    return encoding::firstValue(bytes) == bytes ? Parsed(Value::fromEncoded(bytes)) : Parsed();
}

struct Type
{
    std::string_view name;
    std::vector<Code> codes;
    const char *expected;
    Parsed (*parse)(std::string_view);
    std::string_view descriptor; ///< Of the types that .NET adds.
};

const std::vector<Type> &types()
{
    constexpr const char *whole = "a whole number within its range";
    const auto string = [](std::string_view text) { return Parsed(Value::text(text)); };
    static const std::vector<Type> all = {
        {"string", {String8, String32}, "", string},
        {"boolean", {True, False, Boolean}, "true or false", boolean},
        {"int", {SmallInt, Int}, whole, number<std::int32_t, Int>},
        {"long", {SmallLong, Long}, whole, number<std::int64_t, Long>},
        {"double", {Double}, "a number such as 1.5", number<double, Double>},
        {"timestamp", {Time}, "a time with its zone, such as 2026-03-01T10:00:00Z", time},
        {"uuid", {Uuid}, "32 hex digits in groups of 8, 4, 4, 4 and 12", uuid},
        {"binary", {Binary8, Binary32}, "pairs of hex digits", binary},
        {"null",
         {Null},
         "left empty",
         [](std::string_view text) { return text.empty() ? Parsed(Value()) : Parsed(); }},
        {"symbol",
         {Symbol8, Symbol32},
         "",
         [](std::string_view text) { return Parsed(Value::symbol(text)); }},
        {"byte", {Byte}, whole, number<std::int8_t, Byte>},
        {"short", {Short}, whole, number<std::int16_t, Short>},
        {"ubyte", {UByte}, whole, number<std::uint8_t, UByte>},
        {"ushort", {UShort}, whole, number<std::uint16_t, UShort>},
        {"uint", {UInt0, SmallUInt, UInt}, whole, number<std::uint32_t, UInt>},
        {"ulong", {ULong0, SmallULong, ULong}, whole, number<std::uint64_t, ULong>},
        {"float", {Float}, "a number such as 1.5", number<float, Float>},
        {"decimal32", {Decimal32}, "a number of up to 7 digits", decimal<Decimal32>},
        {"decimal64", {Decimal64}, "a number of up to 16 digits", decimal<Decimal64>},
        {"decimal128", {Decimal128}, "a number of up to 34 digits", decimal<Decimal128>},
        {"timespan",
         {SmallLong, Long},
         "ticks of 100 ns",
         number<std::int64_t, Long>,
         "com.microsoft:timespan"},
        {"datetime-offset",
         {SmallLong, Long},
         "ticks of 100 ns since the year 1",
         number<std::int64_t, Long>,
         "com.microsoft:datetime-offset"},
        {"uri", {String8, String32}, "", string, "com.microsoft:uri"},
        {"amqp", {}, "one encoded AMQP value in hex", encoded},
    };
    return all;
}

} // namespace

TypedText TypedText::of(const Value &value)
{
    const std::optional<encoding::Described> described = encoding::describedOf(value.encoded());
    const std::string_view descriptor =
        described ? encoding::contentOf(described->descriptor).value_or("?") : "";
    const auto code = Code(described ? described->value.front() : value.encoded().front());
    const bool isDecimal = code == Decimal32 || code == Decimal64 || code == Decimal128;
    const bool hasText = !isDecimal || encoding::decimalText(value.encoded());
    for (const Type &type : types()) {
        if (hasText && type.descriptor == descriptor && std::ranges::count(type.codes, code) > 0)
            return {std::string(type.name), value.toText()};
    }
    return {"amqp", toHex(value.encoded())};
}

std::vector<std::string> TypedText::typeNames()
{
    std::vector<std::string> names;
    for (const Type &type : types())
        names.emplace_back(type.name);
    return names;
}

Result<Value> TypedText::toValue() const
{
    const auto known = std::ranges::find(types(), type, &Type::name);
    if (known == types().end())
        return fail(ErrorKind::BadInput, "'{}' is not a type. The types are: {}.",
                    oneLine(type, 40), joined(typeNames(), ", "));
    const Parsed value = known->parse(text);
    if (!value)
        return fail(ErrorKind::BadInput, "'{}' is not of the type {}, which is {}.",
                    oneLine(text, 60), type, known->expected);
    if (known->descriptor.empty())
        return *value;
    return Value::fromEncoded('\0' + Value::symbol(known->descriptor).encoded() + value->encoded());
}

} // namespace weir
