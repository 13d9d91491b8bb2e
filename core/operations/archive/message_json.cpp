#include "core/operations/archive/message_json.h"

#include "core/bus/dialect/broker_fields.h"
#include "core/bus/dialect/names.h"
#include "core/message/bodies/value_json.h"
#include "core/message/frameworks.h"
#include "core/support/escapes.h"
#include "core/support/text.h"

namespace weir::archive {

using json::Node;

namespace {

Node timeOrNull(std::optional<Timestamp> time)
{
    return time ? Node::string(isoText(*time)) : Node();
}

} // namespace

void addBytes(Node &object, const std::string &name, std::string_view bytes)
{
    if (isUtf8(bytes))
        object.add(name, bytes);
    else
        object.add(name + "_base64", toBase64(bytes));
}

Node toJson(const Message &message)
{
    const std::optional<dialect::Position> position = dialect::positionOf(message);
    const Value id = message.field(Message::Field::MessageId);
    Node properties = Node::object();
    for (const auto &[name, value] : message.properties())
        properties.add(name, bodies::treeOf(value.encoded()));

    Node object = Node::object();
    object.add("sequence", position ? Node::integer(position->sequence) : Node())
        .add("message_id", id.isNull() ? Node() : Node::string(id.toText()))
        .add("enqueued",
             position ? Node::string(isoText(fromUnixMs(position->enqueuedMs))) : Node())
        .add("failed_deliveries",
             message.header(Message::HeaderField::DeliveryCount).asInteger().value_or(0))
        .add("content_type", bodies::toJson(message.field(Message::Field::ContentType)))
        .add("state", nameOf(dialect::stateOf(message)))
        .add("session_id", bodies::toJson(message.field(Message::Field::GroupId)))
        .add("scheduled_for", timeOrNull(dialect::scheduledTimeOf(message)))
        .add("expires", timeOrNull(dialect::expiryOf(message)))
        .add("properties", std::move(properties));
    addBytes(object, "body", message.body().bytes);
    return object;
}

Node deadLetterJson(const Message &message)
{
    Node object = toJson(message);
    if (const std::optional<frameworks::Fault> fault = frameworks::faultOf(message))
        return object.add("reason", fault->type)
            .add("description", fault->message)
            .add("framework", fault->framework)
            .add("source", fault->source.empty() ? Node() : Node::string(fault->source))
            .add("failed_at", timeOrNull(fault->time))
            .add("stack_trace", fault->stackTrace);
    for (const auto &[key, name] : {std::pair("reason", dialect::deadLetterReason),
                                    std::pair("description", dialect::deadLetterDescription)}) {
        const std::optional<Value> value = message.property(name);
        object.add(key, value ? Node::string(value->toText()) : Node());
    }
    return object;
}

std::string jsonLine(const Node &object)
{
    return withHiddenEscaped(json::compact(object));
}

} // namespace weir::archive
