#include "core/bus/amqp/frame.h"

#include "core/message/value.h"

#include <QtEndian>

namespace weir::amqp {
namespace {

constexpr std::size_t offsetByte = 4;
constexpr std::size_t typeByte = 5;
constexpr std::size_t channelByte = 6;

} // namespace

Frame::Frame(std::string_view bytes)
{
    if (bytes.size() <= frameHeaderBytes || bytes[typeByte] != 0)
        return;
    const std::size_t bodyOffset = 4 * std::size_t(static_cast<unsigned char>(bytes[offsetByte]));
    const auto body = encoding::firstValue(bytes.substr(std::min(bodyOffset, bytes.size())));
    const auto performative = body ? encoding::describedOf(*body) : std::nullopt;
    if (!performative)
        return;
    const auto code = Value::fromEncoded(performative->descriptor).asInteger();
    for (const Kind known : {Kind::Begin, Kind::Transfer, Kind::Disposition}) {
        if (code == std::int64_t(known))
            m_kind = known;
    }
    m_channel = qFromBigEndian<quint16>(&bytes[channelByte]);
    m_fields = performative->value;
}

std::string Frame::encode(std::uint16_t channel, Kind kind, const encoding::Slices &fields)
{
    std::string bytes = std::string(frameHeaderBytes, '\0')
                        + encoding::described(std::uint8_t(kind), encoding::list(fields));
    qToBigEndian(quint32(bytes.size()), bytes.data());
    bytes[offsetByte] = frameHeaderBytes / 4;
    qToBigEndian(quint16(channel), &bytes[channelByte]);
    return bytes;
}

std::string_view Frame::field(std::size_t index) const
{
    encoding::Items fields(m_fields);
    for (; index > 0; --index)
        fields.next();
    return fields.next().value_or(encoding::null);
}

std::optional<std::uint32_t> Frame::number(std::size_t index) const
{
    return Value::fromEncoded(field(index)).asInteger();
}

std::optional<bool> Frame::flag(std::size_t index) const
{
    return Value::fromEncoded(field(index)).asBoolean();
}

bool Frame::beginsBatch() const
{
    constexpr std::uint32_t batchFormat = 0x80013700;
    constexpr std::size_t formatField = 3;
    return m_kind == Kind::Transfer && number(formatField) == batchFormat;
}

} // namespace weir::amqp
