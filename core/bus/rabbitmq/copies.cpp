#include "core/bus/rabbitmq/copies.h"

#include "core/bus/rabbitmq/amqp091/content.h"
#include "core/bus/rabbitmq/rabbit_node.h"
#include "core/bus/rabbitmq/words.h"
#include "core/message/type_codes.h"
#include "core/support/text.h"

namespace weir::rabbitmq {
namespace {

constexpr const char *originalUserHeader = "x-weir-original-user-id";

/// RabbitMQ ends the link of one who sends in another's name.
std::optional<std::string> otherUserOf(const std::string &user, const Message &message)
{
    const Value id = message.field(Message::Field::UserId);
    const std::string name(encoding::contentOf(id.encoded()).value_or(""));
    return id.isNull() || name == user ? std::nullopt : std::optional(name);
}

bool isOwnProperty(std::string_view name)
{
    return name.starts_with("Weir");
}

} // namespace

bool goesByAmqp091(const bus::Connection &connection, const Message &message)
{
    return !connection.capabilities().amqp10 || amqp091::needsThisProtocol(message);
}

std::optional<Message> adaptedFor(const bus::Connection &connection, const Message &message)
{
    std::optional<Message> copy;
    if (const auto other = otherUserOf(connection.endpoint().keyName, message)) {
        copy = message;
        copy->setField(Message::Field::UserId, Value());
        copy->setAnnotation(originalUserHeader,
                            isUtf8(*other) ? Value::text(*other) : Value::binary(*other));
    }
    // Ours hold message ids. This is how AMQP 0-9-1 spells one that is a UUID.
    for (encoding::Items all = message.propertyItems(); const auto entry = all.nextEntry();) {
        if (entry->value.front() == char(encoding::codes::Uuid) && isOwnProperty(entry->name))
            (copy ? *copy : copy.emplace(message))
                .setProperty(entry->name,
                             Value::text("urn:uuid:" + Value::fromEncoded(entry->value).toText()));
    }
    // This writes the fields in Weir's own way, which shows that no header is missing.
    if (message.encodedFields().empty() && message.encodedProperties().empty())
        (copy ? *copy : copy.emplace(message)).setField(Message::Field::MessageId, Value());
    return copy;
}

std::optional<std::string> routingKeyToKeep(bus::Connection &connection, const Message &letter)
{
    const std::optional<Value> key = letter.annotation(originalKeyHeader);
    if (!key || !goesByAmqp091(connection, letter) || key->toText().size() > UINT8_MAX)
        return std::nullopt;
    const Result<RabbitNode *> node = RabbitNode::of(connection);
    return node && (*node)->hasNoQueueNamed(key->toText()) ? std::optional(key->toText())
                                                           : std::nullopt;
}

std::vector<std::string> differencesFor(bus::Connection &connection, const Message &letter)
{
    std::vector<std::string> sentences;
    if (routingKeyToKeep(connection, letter))
        sentences.push_back(fmt::format(
            "A copy keeps its routing key. So that no other queue gets it, it does not pass the "
            "exchange again, whose name is in the header {}",
            originalExchangeHeader));
    else if (letter.annotation(originalKeyHeader))
        sentences.push_back(fmt::format(
            "So that no other queue gets it, a copy does not pass the exchange again, and has its "
            "queue's name as routing key. The headers {} and {} keep the old way",
            originalExchangeHeader, originalKeyHeader));
    if (letter.annotation(unverifiedAnnotation))
        sentences.emplace_back(
            "This queue can be read only over AMQP 0-9-1. If a letter was published "
            "over AMQP 1.0, its copy lacks what only that has, such as a subject");
    const bool is091 = goesByAmqp091(connection, letter);
    if (const std::string part = is091 ? amqp091::partThatChanges(letter) : ""; !part.empty())
        sentences.push_back(
            fmt::format("A copy goes by AMQP 0-9-1, which has no exact place for {}", part));
    if (letter.annotation(amqp091::moreRecipientsAnnotation))
        sentences.emplace_back(
            "The header CC is left out, because it would send a copy to further queues");
    if (const auto other = otherUserOf(connection.endpoint().keyName, letter))
        sentences.push_back(
            fmt::format("Only {} may send with that user_id, so it moves to the header {}",
                        oneLine(*other, 80), originalUserHeader));
    for (const Property &property : letter.properties()) {
        if (property.value.kind() == Value::Kind::Uuid && !isOwnProperty(property.name) && !is091)
            sentences.push_back(
                fmt::format("The property '{}' is a UUID, which ends the connection "
                            "of a consumer that speaks AMQP 0-9-1",
                            oneLine(property.name, 80)));
    }
    return sentences;
}

} // namespace weir::rabbitmq
