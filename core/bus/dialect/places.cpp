#include "core/bus/dialect/places.h"

#include "core/bus/dialect/names.h"

namespace weir::dialect {
namespace {

constexpr int hashBits = 42;
constexpr std::int64_t hashMask = (std::int64_t(1) << hashBits) - 1;
// Service Bus has its partition up here, but never so many of them.
constexpr std::int64_t standInBit = std::int64_t(1) << 62;

} // namespace

void givePlace(Message &message, std::int64_t place, Timestamp time)
{
    const auto hash = std::int64_t(message.fingerprint() & hashMask);
    // A message that came from Service Bus may still carry the numbers that it had there.
    message.removeAnnotations({annotation::sequenceNumber, annotation::messageState});
    message.setAnnotation(placeAnnotation, Value::int64(standInBit | place << hashBits | hash));
    message.setAnnotation(placeTimeAnnotation, Value::time(time));
}

Position positionOrPlaceOf(const Message &message)
{
    if (const std::optional<Position> position = positionOf(message))
        return *position;
    const auto time = message.annotation(placeTimeAnnotation).value_or(Value()).asTime();
    return {toUnixMs(time.value_or(Timestamp())),
            message.annotation(placeAnnotation).value_or(Value()).asInteger().value_or(0)};
}

bool isStandIn(std::int64_t sequence)
{
    return sequence >= standInBit;
}

Position identityAt(Position position)
{
    if (isStandIn(position.sequence))
        position.sequence &= hashMask;
    return position;
}

std::string sequenceText(std::int64_t sequence)
{
    return isStandIn(sequence) ? std::string() : std::to_string(sequence);
}

} // namespace weir::dialect
