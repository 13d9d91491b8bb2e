#include "core/message/value.h"

#include "core/base/text.h"

#include <QUuid>
#include <fmt/core.h>
#include <proton/codec.h>

#include <limits>
#include <memory>

namespace weir {
namespace {

pn_data_t *emptyScratch()
{
    thread_local const std::unique_ptr<pn_data_t, decltype(&pn_data_free)> data(pn_data(4),
                                                                                pn_data_free);
    pn_data_clear(data.get());
    return data.get();
}

template<typename Put, typename Content>
Value encode(Put put, Content content)
{
    pn_data_t *data = emptyScratch();
    put(data, content);
    std::string bytes(pn_data_encoded_size(data), '\0');
    bytes.resize(pn_data_encode(data, bytes.data(), bytes.size()));
    return Value::fromEncoded(bytes);
}

/// Bytes in the atom last until this thread's next call. What is not a primitive is invalid.
pn_atom_t decode(const std::string &encoded)
{
    const auto code = static_cast<unsigned char>(encoded.front());
    const bool isPrimitive = code >= 0x40 && code < 0xC0;
    pn_data_t *data = emptyScratch();
    if (!isPrimitive || pn_data_decode(data, encoded.data(), encoded.size()) < 0)
        return {.type = PN_INVALID};
    return pn_data_get_atom(data);
}

pn_bytes_t toBytes(std::string_view bytes)
{
    return pn_bytes(bytes.size(), bytes.empty() ? "" : bytes.data());
}

} // namespace

Value Value::fromEncoded(std::string_view wholeValue)
{
    Value value;
    if (!wholeValue.empty())
        value.m_encoded = wholeValue;
    return value;
}

Value Value::text(std::string_view text)
{
    return encode(pn_data_put_string, toBytes(text));
}

Value Value::symbol(std::string_view text)
{
    return encode(pn_data_put_symbol, toBytes(text));
}

Value Value::binary(std::string_view bytes)
{
    return encode(pn_data_put_binary, toBytes(bytes));
}

Value Value::boolean(bool value)
{
    return encode(pn_data_put_bool, value);
}

Value Value::uint32(std::uint32_t value)
{
    return encode(pn_data_put_uint, value);
}

Value Value::int64(std::int64_t value)
{
    return encode(pn_data_put_long, value);
}

Value Value::real(double value)
{
    return encode(pn_data_put_double, value);
}

Value Value::time(Timestamp value)
{
    return encode(pn_data_put_timestamp, toUnixMs(value));
}

Value::Kind Value::kind() const
{
    switch (decode(m_encoded).type) {
    case PN_NULL:
        return Kind::Null;
    case PN_BOOL:
        return Kind::Boolean;
    case PN_UBYTE:
    case PN_BYTE:
    case PN_USHORT:
    case PN_SHORT:
    case PN_UINT:
    case PN_INT:
    case PN_ULONG:
    case PN_LONG:
        return Kind::Integer;
    case PN_FLOAT:
    case PN_DOUBLE:
        return Kind::Real;
    case PN_STRING:
    case PN_SYMBOL:
        return Kind::Text;
    case PN_BINARY:
        return Kind::Binary;
    case PN_TIMESTAMP:
        return Kind::Time;
    case PN_UUID:
        return Kind::Uuid;
    default:
        return Kind::Other;
    }
}

std::optional<bool> Value::asBoolean() const
{
    const pn_atom_t atom = decode(m_encoded);
    return atom.type == PN_BOOL ? std::optional(atom.u.as_bool) : std::nullopt;
}

std::optional<std::int64_t> Value::asInteger() const
{
    const pn_atom_t atom = decode(m_encoded);
    switch (atom.type) {
    case PN_UBYTE:
        return atom.u.as_ubyte;
    case PN_BYTE:
        return atom.u.as_byte;
    case PN_USHORT:
        return atom.u.as_ushort;
    case PN_SHORT:
        return atom.u.as_short;
    case PN_UINT:
        return atom.u.as_uint;
    case PN_INT:
        return atom.u.as_int;
    case PN_LONG:
        return atom.u.as_long;
    case PN_ULONG:
        if (atom.u.as_ulong <= std::uint64_t(std::numeric_limits<std::int64_t>::max()))
            return std::int64_t(atom.u.as_ulong);
        [[fallthrough]];
    default:
        return std::nullopt;
    }
}

std::optional<double> Value::asReal() const
{
    const pn_atom_t atom = decode(m_encoded);
    switch (atom.type) {
    case PN_FLOAT:
        return atom.u.as_float;
    case PN_DOUBLE:
        return atom.u.as_double;
    case PN_ULONG:
        return double(atom.u.as_ulong);
    default:
        return asInteger();
    }
}

std::optional<Timestamp> Value::asTime() const
{
    const pn_atom_t atom = decode(m_encoded);
    return atom.type == PN_TIMESTAMP ? std::optional(fromUnixMs(atom.u.as_timestamp))
                                     : std::nullopt;
}

std::string Value::toText() const
{
    if (const std::optional<encoding::Described> described = encoding::describedOf(m_encoded)) {
        const bool isNested = encoding::describedOf(described->value).has_value();
        return isNested ? toHex(m_encoded) : fromEncoded(described->value).toText();
    }
    const pn_atom_t atom = decode(m_encoded);
    switch (atom.type) {
    case PN_NULL:
        return {};
    case PN_BOOL:
        return atom.u.as_bool ? "true" : "false";
    case PN_STRING:
    case PN_SYMBOL:
        return std::string(*encoding::contentOf(m_encoded));
    case PN_BINARY:
        return toHex(*encoding::contentOf(m_encoded));
    case PN_ULONG:
        return std::to_string(atom.u.as_ulong);
    case PN_FLOAT:
        return fmt::format("{}", atom.u.as_float);
    case PN_DOUBLE:
        return fmt::format("{}", atom.u.as_double);
    case PN_TIMESTAMP:
        return isoText(fromUnixMs(atom.u.as_timestamp));
    case PN_UUID:
        return QUuid::fromRfc4122(QByteArrayView(atom.u.as_uuid.bytes, sizeof(pn_uuid_t)))
            .toString(QUuid::WithoutBraces)
            .toStdString();
    default:
        const std::optional<std::int64_t> integer = asInteger();
        return integer ? std::to_string(*integer) : toHex(m_encoded);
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

} // namespace weir
