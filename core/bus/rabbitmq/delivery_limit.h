#pragma once

#include "core/bus/connection.h"

// A quorum queue counts each time that a message comes back, and deletes it beyond its limit. So
// before Weir looks at one, it puts fresh copies in the place of letters that have few returns
// left.
namespace weir::rabbitmq {

/// Of a quorum queue that sets none.
std::optional<std::int64_t> usualDeliveryLimit(const bus::Connection &connection);
/// Of a queue whose messages may be held: its limit, if it has one. Fails for any other queue.
/// A live one with a limit may be held only for taking, by a caller that is its sole consumer.
Result<std::optional<std::int64_t>> limitOnHolding(bus::Connection &connection,
                                                   const std::string &address);
/// Afterwards each letter can stand this look and the renewal before the next.
Result<> renewWornLetters(bus::Connection &connection, const std::string &address,
                          std::int64_t limit);

} // namespace weir::rabbitmq
