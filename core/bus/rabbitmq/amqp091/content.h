#pragma once

#include "core/message/message.h"

/// AMQP 0-9-1, which most of RabbitMQ's applications speak. librabbitmq encodes and decodes it, and
/// the bytes travel over the same kind of socket as those of AMQP 1.0.
namespace weir::amqp091 {

/// A message as it travels.
struct Content
{
    std::string properties; ///< Encoded, with the headers.
    std::string body;
};

// The annotations of a message that was read over AMQP 0-9-1.
constexpr const char *protocolAnnotation = "x-weir-protocol";
/// The header CC.
constexpr const char *moreRecipientsAnnotation = "x-cc";

/// It loses nothing. Headers whose names start with x- become annotations, as they do when
/// RabbitMQ converts a message, and the others properties.
Result<Message> messageOf(const Content &content);
/// The reverse. Of any other message it keeps all that it can. Fails if the properties are too
/// large.
Result<Content> contentOf(const Message &message);

/// Whether it came over AMQP 0-9-1, or has a property that only that can carry.
bool needsThisProtocol(const Message &message);
/// What `contentOf` must change, such as "the subject". Empty if nothing.
std::string partThatChanges(const Message &message);
/// Whether RabbitMQ would drop or change a field, a property or the body in converting it.
bool hasPartOnlyOfAmqp10(const Message &message);
/// For a message that came over AMQP 1.0: whether RabbitMQ may have converted it, and so left out
/// headers. If so, AMQP 0-9-1 gives it whole.
bool mayBeConverted(const Message &message);

} // namespace weir::amqp091
