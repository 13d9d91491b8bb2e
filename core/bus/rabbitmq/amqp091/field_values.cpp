#include "core/bus/rabbitmq/amqp091/field_values.h"

#include "core/message/decimal.h"
#include "core/support/json/node.h"
#include "core/support/text.h"

#include <QString>

#include <cstring>
#include <span>

namespace weir::amqp091 {
namespace {

namespace codes = encoding::codes;

/// What lies deeper stays encoded.
constexpr int deepest = 32;

// The descriptors of values that AMQP 1.0 has no type for.
constexpr std::string_view stringOfBytes = "weir:long-string";
constexpr std::string_view encodedField = "weir:field";
constexpr std::string_view distantTime = "weir:timestamp";

Value describedAs(std::string_view descriptor, const Value &value)
{
    return Value::fromEncoded('\0' + Value::symbol(descriptor).encoded() + value.encoded());
}

std::optional<std::string_view> valueDescribedAs(std::string_view descriptor, const Value &value)
{
    const auto described = encoding::describedOf(value.encoded());
    return described && encoding::contentOf(described->descriptor) == descriptor
               ? std::optional(described->value)
               : std::nullopt;
}

template<typename T>
Value numberAs(codes::Code code, T number)
{
    return Value::fromEncoded(codes::fixed(code, number));
}

/// As a table with this one entry, which is all that librabbitmq encodes.
Value stillEncoded(const amqp_field_value_t &field)
{
    amqp_table_entry_t entry{amqp_empty_bytes, field};
    amqp_table_t table{1, &entry};
    for (std::string room(256, '\0');; room.resize(4 * room.size())) {
        if (std::size_t size = 0; amqp_encode_table(bytesOf(room), &table, &size) >= 0)
            return describedAs(encodedField, Value::binary(room.substr(0, size)));
    }
}

std::optional<amqp_field_value_t> decodedField(const Value &value, Pool &pool)
{
    const auto bytes = encoding::contentOf(valueDescribedAs(encodedField, value).value_or(""));
    amqp_table_t table{};
    std::size_t size = 0;
    if (!bytes || bytes->size() > AMQP_DEFAULT_FRAME_SIZE
        || amqp_decode_table(pool.copy(*bytes), pool.get(), &table, &size) < 0
        || table.num_entries != 1)
        return std::nullopt;
    return table.entries->value;
}

Properties entriesAt(const amqp_table_t &table, int depth);

Value valueOf(const amqp_field_value_t &field, int depth)
{
    if (depth >= deepest)
        return stillEncoded(field);
    const auto &held = field.value;
    switch (field.kind) {
    case AMQP_FIELD_KIND_BOOLEAN:
        return Value::boolean(held.boolean != 0);
    case AMQP_FIELD_KIND_I8:
        return numberAs(codes::Byte, held.i8);
    case AMQP_FIELD_KIND_U8:
        return numberAs(codes::UByte, held.u8);
    case AMQP_FIELD_KIND_I16:
        return numberAs(codes::Short, held.i16);
    case AMQP_FIELD_KIND_U16:
        return numberAs(codes::UShort, held.u16);
    case AMQP_FIELD_KIND_I32:
        return Value::int32(held.i32);
    case AMQP_FIELD_KIND_U32:
        return Value::uint32(held.u32);
    case AMQP_FIELD_KIND_I64:
    case AMQP_FIELD_KIND_U64: // RabbitMQ reads both as signed.
        return Value::int64(held.i64);
    case AMQP_FIELD_KIND_F32:
        return numberAs(codes::Float, held.f32);
    case AMQP_FIELD_KIND_F64:
        return Value::real(held.f64);
    case AMQP_FIELD_KIND_DECIMAL:
        return Value::fromEncoded(*encoding::encodedDecimal(
            codes::Decimal64,
            fmt::format("{}E-{}", std::int32_t(held.decimal.value), held.decimal.decimals)));
    case AMQP_FIELD_KIND_TIMESTAMP:
        return timeFromSeconds(held.u64);
    case AMQP_FIELD_KIND_UTF8:
        return isUtf8(viewOf(held.bytes))
                   ? Value::text(viewOf(held.bytes))
                   : describedAs(stringOfBytes, Value::binary(viewOf(held.bytes)));
    case AMQP_FIELD_KIND_BYTES:
        return Value::binary(viewOf(held.bytes));
    case AMQP_FIELD_KIND_TABLE:
        return mapOf(entriesAt(held.table, depth + 1), Value::text);
    case AMQP_FIELD_KIND_ARRAY: {
        std::vector<std::string> items;
        for (const amqp_field_value_t &each : std::span(held.array.entries, held.array.num_entries))
            items.push_back(valueOf(each, depth + 1).encoded());
        return Value::fromEncoded(encoding::list({items.begin(), items.end()}));
    }
    default:
        return Value();
    }
}

Properties entriesAt(const amqp_table_t &table, int depth)
{
    Properties entries;
    entries.reserve(table.num_entries);
    for (const amqp_table_entry_t &entry : std::span(table.entries, table.num_entries))
        entries.push_back({std::string(viewOf(entry.key)), valueOf(entry.value, depth)});
    return entries;
}

std::optional<amqp_decimal_t> decimalOf(const Value &value)
{
    const QString text =
        QString::fromStdString(encoding::decimalText(value.encoded()).value_or(""));
    const QString number = text.section('E', 0, 0);
    const qsizetype places = number.section('.', 1).size() - text.section('E', 1).toInt();
    bool fits = false;
    const int digits = QString(number).remove('.').toInt(&fits);
    if (!fits || places < 0 || places > UINT8_MAX)
        return std::nullopt;
    return amqp_decimal_t{std::uint8_t(places), std::uint32_t(digits)};
}

/// Empty if it is no number, or if AMQP 0-9-1 has none of its type.
std::optional<amqp_field_value_t> numberOf(const Value &value)
{
    const std::int64_t whole = value.asInteger().value_or(0);
    switch (codes::Code(value.encoded().front())) {
    case codes::Byte:
        return {{AMQP_FIELD_KIND_I8, {.i8 = std::int8_t(whole)}}};
    case codes::UByte:
        return {{AMQP_FIELD_KIND_U8, {.u8 = std::uint8_t(whole)}}};
    case codes::Short:
        return {{AMQP_FIELD_KIND_I16, {.i16 = std::int16_t(whole)}}};
    case codes::UShort:
        return {{AMQP_FIELD_KIND_U16, {.u16 = std::uint16_t(whole)}}};
    case codes::SmallInt:
    case codes::Int:
        return {{AMQP_FIELD_KIND_I32, {.i32 = std::int32_t(whole)}}};
    case codes::UInt0:
    case codes::SmallUInt:
    case codes::UInt:
        return {{AMQP_FIELD_KIND_U32, {.u32 = std::uint32_t(whole)}}};
    case codes::SmallLong:
    case codes::Long:
        return {{AMQP_FIELD_KIND_I64, {.i64 = whole}}};
    case codes::Float:
        return {{AMQP_FIELD_KIND_F32, {.f32 = float(*value.asReal())}}};
    case codes::Double:
        return {{AMQP_FIELD_KIND_F64, {.f64 = *value.asReal()}}};
    case codes::Decimal32:
    case codes::Decimal64:
    case codes::Decimal128:
        if (const std::optional<amqp_decimal_t> decimal = decimalOf(value))
            return {{AMQP_FIELD_KIND_DECIMAL, {.decimal = *decimal}}};
        [[fallthrough]];
    default:
        return std::nullopt;
    }
}

template<typename T>
T *allocated(std::size_t count, Pool &pool)
{
    return static_cast<T *>(amqp_pool_alloc(pool.get(), count * sizeof(T)));
}

amqp_table_t tableAt(const Properties &entries, Pool &pool, int depth);

amqp_field_value_t fieldOf(const Value &value, Pool &pool, int depth)
{
    const std::string &encoded = value.encoded();
    if (value.isNull())
        return {AMQP_FIELD_KIND_VOID};
    if (const std::optional<amqp_field_value_t> number = numberOf(value))
        return *number;
    if (const std::optional<std::int64_t> whole = value.asInteger())
        return {AMQP_FIELD_KIND_I64, {.i64 = *whole}};
    if (const std::optional<bool> truth = value.asBoolean())
        return {AMQP_FIELD_KIND_BOOLEAN, {.boolean = *truth}};
    if (const std::optional<std::uint64_t> seconds = secondsOf(value))
        return {AMQP_FIELD_KIND_TIMESTAMP, {.u64 = *seconds}};
    if (value.kind() == Value::Kind::Binary)
        return {AMQP_FIELD_KIND_BYTES, {.bytes = pool.copy(*encoding::contentOf(encoded))}};
    if (const auto bytes = valueDescribedAs(stringOfBytes, value))
        return {AMQP_FIELD_KIND_UTF8,
                {.bytes = pool.copy(encoding::contentOf(*bytes).value_or(""))}};
    if (const std::optional<amqp_field_value_t> deep = decodedField(value, pool))
        return *deep;
    if (!isNested(value) || depth > json::maxDepth)
        return {AMQP_FIELD_KIND_UTF8, {.bytes = pool.copy(value.toText())}};
    if ((encoded.front() & 0xEF) == 0xC1)
        return {AMQP_FIELD_KIND_TABLE, {.table = tableAt(propertiesOf(encoded), pool, depth + 1)}};
    const encoding::Slices items = *encoding::itemsOf(encoded);
    const amqp_array_t array{int(items.size()), allocated<amqp_field_value_t>(items.size(), pool)};
    for (std::size_t i = 0; i < items.size(); ++i)
        array.entries[i] = fieldOf(Value::fromEncoded(items[i]), pool, depth + 1);
    return {AMQP_FIELD_KIND_ARRAY, {.array = array}};
}

amqp_table_t tableAt(const Properties &entries, Pool &pool, int depth)
{
    const amqp_table_t table{int(entries.size()),
                             allocated<amqp_table_entry_t>(entries.size(), pool)};
    for (std::size_t i = 0; i < entries.size(); ++i)
        table.entries[i] = {pool.copy(std::string_view(entries[i].name).substr(0, UINT8_MAX)),
                            fieldOf(entries[i].value, pool, depth)};
    return table;
}

} // namespace

amqp_bytes_t Pool::copy(std::string_view bytes)
{
    const amqp_bytes_t room{bytes.size(), amqp_pool_alloc(&m_pool, bytes.size() + 1)};
    bytes.copy(static_cast<char *>(room.bytes), room.len);
    return room;
}

Properties entriesOf(const amqp_table_t &table)
{
    return entriesAt(table, 0);
}

amqp_table_t tableOf(const Properties &entries, Pool &pool)
{
    return tableAt(entries, pool, 0);
}

bool hasFieldType(const Value &value)
{
    using enum Value::Kind;
    if (const std::optional<std::uint64_t> seconds = secondsOf(value))
        return timeFromSeconds(*seconds) == value;
    const Value::Kind kind = value.kind();
    return kind == Text || kind == Null || kind == Boolean || kind == Binary || numberOf(value)
           || isNested(value) || valueDescribedAs(stringOfBytes, value);
}

bool isNested(const Value &value)
{
    return !value.isNull() && encoding::itemsOf(value.encoded());
}

Value timeFromSeconds(std::uint64_t seconds)
{
    return seconds <= INT64_MAX / 1000 ? Value::time(fromUnixMs(std::int64_t(seconds) * 1000))
                                       : describedAs(distantTime, numberAs(codes::ULong, seconds));
}

std::optional<std::uint64_t> secondsOf(const Value &time)
{
    if (const auto number = valueDescribedAs(distantTime, time); number && number->size() == 9)
        return qFromBigEndian<quint64>(number->data() + 1);
    const std::optional<Timestamp> when = time.asTime();
    if (!when || toUnixMs(*when) < 0)
        return std::nullopt;
    return toUnixMs(*when) / 1000;
}

} // namespace weir::amqp091
