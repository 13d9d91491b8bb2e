#pragma once

#include "core/bus/connection.h"
#include "core/bus/dialect/team_logs.h"
#include "core/bus/log_reader.h"

// On Service Bus a team's log is a queue that is only peeked.
namespace weir::servicebus {

Result<std::unique_ptr<bus::LogReader>> openPeekedLog(bus::Connection &connection,
                                                      const dialect::TeamLog &log, Timestamp from);
/// The bus may keep expired messages for as long as nobody receives.
Result<> trimPeekedLog(bus::Connection &connection, const dialect::TeamLog &log);

} // namespace weir::servicebus
