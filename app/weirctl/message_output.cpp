#include "app/weirctl/message_output.h"

#include "core/base/text.h"
#include "core/dialect/broker_fields.h"

namespace weir::app {
namespace {

using json::Node;

Node toJson(const Value &value)
{
    switch (value.kind()) {
    case Value::Kind::Null:
        return {};
    case Value::Kind::Boolean:
        return Node::boolean(*value.asBoolean());
    case Value::Kind::Integer:
        return {Node::Kind::Number, value.toText()};
    case Value::Kind::Real:
        return Node::real(*value.asReal());
    default:
        return Node::string(value.toText());
    }
}

} // namespace

void addBytes(Node &object, const std::string &name, std::string_view bytes)
{
    if (isUtf8(bytes))
        object.add(name, bytes);
    else
        object.add(name + "_base64", toBase64(bytes));
}

std::string displayText(std::string_view bytes)
{
    constexpr std::size_t longest = 2000;
    return isUtf8(bytes) ? oneLine(bytes, longest) : "hex " + shortened(toHex(bytes), longest);
}

Node toJson(const Message &message)
{
    const std::optional<dialect::Position> position = dialect::positionOf(message);
    const Value id = message.field(Message::Field::MessageId);
    Node properties = Node::object();
    for (const auto &[name, value] : message.properties())
        properties.add(name, toJson(value));

    Node object = Node::object();
    object.add("sequence", position ? Node::integer(position->sequence) : Node())
        .add("message_id", id.isNull() ? Node() : Node::string(id.toText()))
        .add("enqueued",
             position ? Node::string(isoText(fromUnixMs(position->enqueuedMs))) : Node())
        .add("failed_deliveries",
             message.header(Message::HeaderField::DeliveryCount).asInteger().value_or(0))
        .add("content_type", toJson(message.field(Message::Field::ContentType)))
        .add("properties", std::move(properties));
    addBytes(object, "body", message.body().bytes);
    return object;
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
