#include "core/bus/dialect/message_limits.h"

#include "core/support/text.h"

namespace weir::dialect {
namespace {

Failure tooLarge(std::string_view what, std::size_t size, std::size_t limit)
{
    return fail(ErrorKind::TooLarge, "{} {} bytes, and the bus takes at most {}.", what,
                grouped(std::int64_t(size)), grouped(std::int64_t(limit)));
}

} // namespace

Result<> checkSize(const Message &message, std::size_t maxBytes)
{
    if (message.size() > maxBytes)
        return tooLarge("The message has", message.size(), maxBytes);
    if (message.envelopeSize() > limit::envelopeBytes)
        return tooLarge("The message's properties have", message.envelopeSize(),
                        limit::envelopeBytes);
    if (message.envelopeSize() <= limit::propertyBytes)
        return {};
    for (const auto &[name, value] : message.properties()) {
        if (value.encoded().size() > limit::propertyBytes)
            return tooLarge(fmt::format("The property '{}' has", oneLine(name, 80)),
                            value.encoded().size(), limit::propertyBytes);
    }
    return {};
}

} // namespace weir::dialect
