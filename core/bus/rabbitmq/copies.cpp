#include "core/bus/rabbitmq/copies.h"

#include "core/bus/rabbitmq/words.h"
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

bool isOwnProperty(const Property &property)
{
    return property.name.starts_with("Weir");
}

} // namespace

std::optional<Message> adaptedFor(const std::string &user, const Message &message)
{
    std::optional<Message> copy;
    if (const auto other = otherUserOf(user, message)) {
        copy = message;
        copy->setField(Message::Field::UserId, Value());
        copy->setAnnotation(originalUserHeader,
                            isUtf8(*other) ? Value::text(*other) : Value::binary(*other));
    }
    // Ours hold message ids. This is how AMQP 0-9-1 spells one that is a UUID.
    for (const Property &property : message.properties()) {
        if (property.value.kind() == Value::Kind::Uuid && isOwnProperty(property))
            (copy ? *copy : copy.emplace(message))
                .setProperty(property.name, Value::text("urn:uuid:" + property.value.toText()));
    }
    return copy;
}

std::vector<std::string> differencesFor(const std::string &user, const Message &letter)
{
    std::vector<std::string> sentences;
    if (letter.annotation(originalKeyHeader))
        sentences.push_back(fmt::format(
            "So that no other queue gets it, a copy does not pass the exchange again, and has its "
            "queue's name as routing key. The headers {} and {} keep the old way",
            originalExchangeHeader, originalKeyHeader));
    if (letter.annotation(moreRecipientsHeader))
        sentences.emplace_back(
            "The header CC is left out, because it would send a copy to further queues");
    if (const auto other = otherUserOf(user, letter))
        sentences.push_back(
            fmt::format("Only {} may send with that user_id, so it moves to the header {}",
                        oneLine(*other, 80), originalUserHeader));
    for (const Property &property : letter.properties()) {
        if (property.value.kind() == Value::Kind::Uuid && !isOwnProperty(property))
            sentences.push_back(
                fmt::format("The property '{}' is a UUID, which ends the connection "
                            "of a consumer that speaks AMQP 0-9-1",
                            oneLine(property.name, 80)));
    }
    return sentences;
}

} // namespace weir::rabbitmq
