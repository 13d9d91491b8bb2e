#include "app/weirctl/message_output.h"

#include "core/bus/dialect/broker_fields.h"
#include "core/bus/dialect/names.h"
#include "core/bus/dialect/places.h"
#include "core/message/frameworks.h"
#include "core/support/escapes.h"
#include "core/support/json/node.h"
#include "core/support/text.h"
#include <QString>

namespace weir::app {
namespace {

std::string faultText(const frameworks::Fault &fault)
{
    constexpr qsizetype mostLines = 200;
    std::string text = fmt::format("  Failed under {}{}{}\n  {}: {}\n", fault.framework,
                                   fault.source.empty() ? "" : " in " + displayText(fault.source),
                                   fault.time ? " at " + isoText(*fault.time) : "",
                                   displayText(fault.type), displayText(fault.message));
    for (const QString &line :
         QString::fromStdString(fault.stackTrace).split('\n', Qt::SkipEmptyParts).mid(0, mostLines))
        text += fmt::format("      {}\n", displayText(line.trimmed().toStdString()));
    return text;
}

} // namespace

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
    const std::optional<frameworks::Fault> fault = frameworks::faultOf(message);
    Message rest = message;
    frameworks::removeFault(rest);
    for (const auto &[name, value] : rest.properties())
        text += fmt::format("  {}: {}\n", displayText(name), displayText(value.toText()));
    if (fault)
        text += faultText(*fault);
    return text + fmt::format("  {}\n", displayText(message.body().bytes));
}

} // namespace weir::app
