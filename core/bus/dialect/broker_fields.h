#pragma once

#include "core/message/message.h"

#include <compare>

namespace weir::dialect {

/// Where a message stands in its queue. Time comes first, because sequence numbers start again
/// when a queue is recreated.
struct Position
{
    std::int64_t enqueuedMs = 0;
    std::int64_t sequence = 0;

    auto operator<=>(const Position &) const = default;
};

std::optional<Position> positionOf(const Message &message);
std::optional<Timestamp> lockedUntil(const Message &message);
/// False for a deferred or scheduled message, which no ordinary receiver gets.
bool isActive(const Message &message);
// The numbers are the bus's.
enum class MessageState { Active = 0, Deferred = 1, Scheduled = 2 };
MessageState stateOf(const Message &message);
/// "active", "deferred" or "scheduled"
std::string nameOf(MessageState state);
std::optional<Timestamp> scheduledTimeOf(const Message &message);
/// Empty if it never expires.
std::optional<Timestamp> expiryOf(const Message &message);
/// Empty without one.
std::string sessionOf(const Message &message);

/// .NET's count of 100 ns since the year 1.
std::int64_t toTicks(Timestamp time);
Timestamp fromTicks(std::int64_t ticks);

/// Turns a delivery tag into the lock token of management requests, and back.
std::string swapLockTokenOrder(std::string_view bytes);

} // namespace weir::dialect
