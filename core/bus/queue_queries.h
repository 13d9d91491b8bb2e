#pragma once

#include "core/bus/receiver.h"

// Questions about a queue, whatever the bus can tell. Each call blocks.
namespace weir::bus {

/// Whether nothing is left for a receiver to get. Where the bus can tell, that includes the
/// messages that others hold.
Result<bool> isEmpty(Receiver &receiver);
/// The oldest message that a receiver could get, locked or not. Only on a bus with a safe peek.
Result<std::optional<dialect::Position>> headOf(Receiver &receiver);

/// A round trip to the queue. On a bus that confirms no settlement, it proves the earlier ones.
Result<> ping(Receiver &receiver);
/// How many are attached, where the bus can tell.
Result<std::optional<std::int64_t>> consumersOf(Connection &connection, const std::string &address);
/// Whether the bus counts a consumer other than this receiver.
Result<bool> hasRivals(Receiver &receiver);

/// Whether a message can be given back again and again before the bus counts it as dead.
Result<bool> mayGiveBackFreely(Connection &connection, const std::string &address);
/// Fails if somebody else still consumes from the queue after a few seconds. It matters only
/// where messages are told apart by their order.
Result<> awaitSoleUse(Connection &connection, const std::string &address);
/// Two that have waited can attach at the same moment. Then this fails for one, or for both.
Result<> checkSoleUse(Receiver &receiver);

/// So many messages can be held at once; each costs a few KiB.
constexpr std::size_t mostHeld = 200'000;

/// Reads a queue on a bus without a safe peek, by holding each message until the connection
/// closes. Each comes with a stand-in for its position.
Result<> scan(Connection &connection, const std::string &address,
              const std::function<bool(Message &)> &visit);

} // namespace weir::bus
