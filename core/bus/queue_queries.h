#pragma once

#include "core/bus/receiver.h"

// Questions about a queue, which each kind of bus answers in its own way. Each call blocks.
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

/// RabbitMQ counts every stop and outage as a delivery. So a stage's input allows this many more
/// than the project says, and the stage counts the failures itself.
constexpr int spareDeliveries = 100;
/// Whether a message can be given back again and again before the bus counts it as dead.
Result<bool> mayGiveBackFreely(Connection &connection, const std::string &address);
/// Fails if somebody else still consumes from the queue after a few seconds. It matters only
/// where messages are told apart by their order.
Result<> awaitSoleUse(Connection &connection, const std::string &address);
/// Two that have waited can attach at the same moment. Then this fails for one, or for both.
Result<> checkSoleUse(Receiver &receiver);
/// Fails if the bus would delete a message that is dead-lettered from here.
Result<> checkKeepsDeadLetters(Connection &connection, const std::string &address);
/// Fails if holding the queue's messages and letting them go could harm them.
Result<> checkMayHold(Connection &connection, const std::string &address);

/// So many messages can be held at once; each costs a few KiB.
constexpr std::size_t mostHeld = 200'000;

/// Reads a queue on a bus without a safe peek, by holding each message until the connection
/// closes. Each comes with a stand-in for its position.
Result<> scan(Connection &connection, const std::string &address,
              const std::function<bool(Message &)> &visit);

} // namespace weir::bus
