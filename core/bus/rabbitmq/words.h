#pragma once

#include "core/message/message.h"

/// The words of RabbitMQ on the wire.
namespace weir::rabbitmq {

constexpr const char *managementNode = "/management";
/// On a message that was read over AMQP 0-9-1, and may have been published over AMQP 1.0.
constexpr const char *unverifiedAnnotation = "x-weir-protocol-unverified";
// How a dead letter had come to the queue in which it died.
constexpr const char *originalExchangeHeader = "x-weir-original-exchange";
constexpr const char *originalKeyHeader = "x-weir-original-routing-key";

std::string percentEncoded(std::string_view name);
std::string queueNode(std::string_view name);
std::string exchangeNode(std::string_view name);
bool isExchange(std::string_view node);
/// The name of the queue or exchange at a node.
std::string nameAt(std::string_view node);
/// The routing key in an exchange's node.
std::string keyAt(std::string_view node);

/// RabbitMQ keeps nothing of a rejection, but a quorum queue keeps the annotations of a modified
/// message. This gives the annotation that stands for one of our properties.
std::string annotationFor(std::string_view property);
/// What RabbitMQ and `annotationFor` add.
encoding::Slices brokerAnnotations();
/// How often a quorum queue has had it back.
std::int64_t returnsOf(const Message &message);
void presentAsPeeked(Message &message, std::int64_t place);

} // namespace weir::rabbitmq
