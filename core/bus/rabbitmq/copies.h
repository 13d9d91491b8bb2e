#pragma once

#include "core/bus/connection.h"
#include "core/message/message.h"

// How a message that Weir sends on must differ from the one that it read.
namespace weir::rabbitmq {

bool goesByAmqp091(const bus::Connection &connection, const Message &message);
/// Empty if it can be sent as it is.
std::optional<Message> adaptedFor(const bus::Connection &connection, const Message &message);
/// The key with which a dead letter had come, if its copy can have it and reach no other queue.
std::optional<std::string> routingKeyToKeep(bus::Connection &connection, const Message &letter);
/// A sentence for each difference that a consumer could notice.
std::vector<std::string> differencesFor(bus::Connection &connection, const Message &letter);

} // namespace weir::rabbitmq
