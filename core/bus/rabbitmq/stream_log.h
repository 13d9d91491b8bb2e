#pragma once

#include "core/bus/dialect/team_logs.h"
#include "core/bus/log_reader.h"
#include "core/bus/rabbitmq/rabbit_node.h"

// On RabbitMQ a team's log is a stream. It is written through an exchange of the same name, since
// the right to send straight to one queue would hold for all.
namespace weir::rabbitmq {

Result<> createStreamLog(RabbitNode &node, const dialect::TeamLog &log);
Result<std::unique_ptr<bus::LogReader>> openStreamLog(bus::Connection &connection,
                                                      const dialect::TeamLog &log, Timestamp from);

} // namespace weir::rabbitmq
