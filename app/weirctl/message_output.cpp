#include "app/weirctl/message_output.h"

#include "core/base/text.h"
#include "core/dialect/broker_fields.h"

namespace weir::app {

std::string displayText(std::string_view bytes)
{
    constexpr std::size_t longest = 2000;
    return isUtf8(bytes) ? oneLine(bytes, longest) : "hex " + shortened(toHex(bytes), longest);
}

std::string toText(const Message &message)
{
    const dialect::Position position = dialect::positionOf(message).value_or(dialect::Position());
    std::string text =
        fmt::format("#{}  {}  {}\n", position.sequence, isoText(fromUnixMs(position.enqueuedMs)),
                    displayText(message.field(Message::Field::MessageId).toText()));
    for (const auto &[name, value] : message.properties())
        text += fmt::format("  {}: {}\n", displayText(name), displayText(value.toText()));
    return text + fmt::format("  {}\n", displayText(message.body().bytes));
}

} // namespace weir::app
