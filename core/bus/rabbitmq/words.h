#pragma once

#include "core/message/message.h"

/// The words of RabbitMQ 4 on the wire.
namespace weir::dialect::rabbit {

constexpr const char *managementNode = "/management";

std::string queueNode(std::string_view name);
std::string exchangeNode(std::string_view name);
bool isExchange(std::string_view node);
/// The name of the queue or exchange at a node.
std::string nameAt(std::string_view node);

/// RabbitMQ keeps nothing of a rejection, but a quorum queue keeps the annotations of a modified
/// message. This gives the annotation that stands for one of our properties.
std::string annotationFor(std::string_view property);
/// Removes what RabbitMQ and `annotationFor` have added.
void removeAnnotations(Message &message);

/// How often it was handed out before, whatever became of it then.
std::int64_t earlierDeliveries(const Message &message);

/// Gives a dead letter the reason, description and source that Service Bus would show, and a
/// stand-in for a position. `place` counts the messages before it in the queue.
void present(Message &message, std::int64_t place);

/// A described value among the properties would end the AMQP session.
Result<> checkProperties(const Message &message);

} // namespace weir::dialect::rabbit
