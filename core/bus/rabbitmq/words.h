#pragma once

#include "core/message/message.h"

/// The words of RabbitMQ 4 on the wire.
namespace weir::rabbitmq {

constexpr const char *managementNode = "/management";
/// The header CC of AMQP 0-9-1.
constexpr const char *moreRecipientsHeader = "x-cc";
// How a dead letter had come to the queue in which it died.
constexpr const char *originalExchangeHeader = "x-weir-original-exchange";
constexpr const char *originalKeyHeader = "x-weir-original-routing-key";

std::string percentEncoded(std::string_view name);
std::string queueNode(std::string_view name);
std::string exchangeNode(std::string_view name);
bool isExchange(std::string_view node);
/// The name of the queue or exchange at a node.
std::string nameAt(std::string_view node);

/// RabbitMQ keeps nothing of a rejection, but a quorum queue keeps the annotations of a modified
/// message. This gives the annotation that stands for one of our properties.
std::string annotationFor(std::string_view property);
/// What RabbitMQ and `annotationFor` add.
encoding::Slices brokerAnnotations();
void presentAsPeeked(Message &message, std::int64_t place);

} // namespace weir::rabbitmq
