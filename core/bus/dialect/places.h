#pragma once

#include "core/bus/dialect/broker_fields.h"

// On a bus without sequence numbers, a scan gives each message a stand-in for one. Its high bits
// are the message's place in that scan, so that lists keep the queue's order. Its low bits are a
// hash of the content, by which the message is found again wherever it stands by then.
namespace weir::dialect {

constexpr const char *placeAnnotation = "x-weir-place";
constexpr const char *placeTimeAnnotation = "x-weir-time";

void givePlace(Message &message, std::int64_t place, Timestamp time);
/// The message's position, or else its stand-in, or else zero.
Position positionOrPlaceOf(const Message &message);
bool isStandIn(std::int64_t sequence);
/// Empty for a stand-in, which would mean nothing to a reader.
std::string sequenceText(std::int64_t sequence);
/// What stays the same from one scan to the next. Identical messages share it.
Position identityAt(Position position);

} // namespace weir::dialect
