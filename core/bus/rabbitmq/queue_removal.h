#pragma once

#include "core/bus/connection.h"

// RabbitMQ cannot close a queue to senders, so it is emptied while it is open. Its dead-letter
// queue goes with it only if that is NAME.dlq and serves no other.
namespace weir::rabbitmq {

/// As `Catalog::planRemoval` and `Catalog::removeIfEmpty`.
Result<dialect::EntityStatus> planQueueRemoval(bus::Connection &connection,
                                               dialect::EntityStatus entity);
Result<> removeEmptyQueue(bus::Connection &connection, const std::string &path);

} // namespace weir::rabbitmq
