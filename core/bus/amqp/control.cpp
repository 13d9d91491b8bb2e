#include "core/bus/amqp/control.h"
#include <proton/codec/decoder.hpp>

namespace weir::amqp {

std::string encodeControl(const proton::message &message)
{
    const std::vector<char> bytes = message.encode();
    return {bytes.begin(), bytes.end()};
}

Result<proton::message> decodeControl(std::string_view bytes)
{
    try {
        proton::message message;
        message.decode({bytes.begin(), bytes.end()});
        message.properties().size(); // Proton decodes them on first use, which may throw.
        return message;
    } catch (const proton::error &error) {
        return fail(ErrorKind::Refused, "A control message cannot be decoded: {}.", error.what());
    }
}

std::string encodeValue(const proton::value &value)
{
    proton::value holder;
    proton::codec::encoder encoder(holder);
    encoder << value;
    return encoder.encode();
}

proton::value decodeValue(const std::string &bytes)
{
    proton::value value;
    proton::codec::decoder(value).decode(bytes);
    return value;
}

} // namespace weir::amqp
