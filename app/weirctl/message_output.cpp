#include "app/weirctl/message_output.h"

#include "core/bus/dialect/broker_fields.h"
#include "core/bus/dialect/names.h"
#include "core/bus/dialect/places.h"
#include "core/support/escapes.h"
#include "core/support/json/node.h"
#include "core/support/text.h"

namespace weir::app {

std::string displayText(std::string_view bytes)
{
    constexpr std::size_t longest = 2000;
    if (bytes.find('\\') != std::string_view::npos && json::parse(bytes))
        return oneLine(withFewestEscapes(bytes), longest);
    return isUtf8(bytes) ? oneLine(bytes, longest) : "hex " + shortened(toHex(bytes), longest);
}

std::string toText(const Message &message)
{
    const dialect::Position position = dialect::positionOrPlaceOf(message);
    std::string text =
        dialect::isStandIn(position.sequence) ? "" : fmt::format("#{}  ", position.sequence);
    if (position.enqueuedMs != 0)
        text += isoText(fromUnixMs(position.enqueuedMs)) + "  ";
    text += displayText(message.field(Message::Field::MessageId).toText());
    if (const std::string session = dialect::sessionOf(message); !session.empty())
        text += "  in session " + displayText(session);
    if (!dialect::isActive(message))
        text += "  " + nameOf(dialect::stateOf(message));
    if (const auto due = dialect::scheduledTimeOf(message); due && !dialect::isActive(message))
        text += " for " + isoText(*due);
    if (const auto expiry = dialect::expiryOf(message);
        expiry && !message.property(dialect::deadLetterReason))
        text += "  expires " + isoText(*expiry);
    text += '\n';
    for (const auto &[name, value] : message.properties())
        text += fmt::format("  {}: {}\n", displayText(name), displayText(value.toText()));
    return text + fmt::format("  {}\n", displayText(message.body().bytes));
}

} // namespace weir::app
