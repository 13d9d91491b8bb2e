#include "core/bus/dialect/broker_fields.h"

#include "core/bus/dialect/names.h"

#include <algorithm>
#include <array>

namespace weir::dialect {
namespace {

constexpr std::int64_t ticksAtUnixEpoch = 621'355'968'000'000'000;
constexpr std::int64_t ticksPerMs = 10'000;

Value annotationOf(const Message &message, const char *name)
{
    return message.annotation(name).value_or(Value());
}

} // namespace

std::optional<Position> positionOf(const Message &message)
{
    const auto enqueued = annotationOf(message, annotation::enqueuedTime).asTime();
    const auto sequence = annotationOf(message, annotation::sequenceNumber).asInteger();
    if (!enqueued || !sequence)
        return std::nullopt;
    return Position{toUnixMs(*enqueued), *sequence};
}

std::optional<Timestamp> lockedUntil(const Message &message)
{
    return annotationOf(message, annotation::lockedUntil).asTime();
}

bool isActive(const Message &message)
{
    return stateOf(message) == MessageState::Active;
}

MessageState stateOf(const Message &message)
{
    const std::int64_t state =
        annotationOf(message, annotation::messageState).asInteger().value_or(0);
    if (state != int(MessageState::Scheduled))
        return state == int(MessageState::Deferred) ? MessageState::Deferred : MessageState::Active;
    // The bus may leave this state on a message that it has since enqueued.
    const std::optional<Timestamp> due = scheduledTimeOf(message);
    const bool hasCome =
        due && (*due <= now() || annotationOf(message, annotation::enqueuedTime).asTime() > due);
    return hasCome ? MessageState::Active : MessageState::Scheduled;
}

std::string nameOf(MessageState state)
{
    return std::array{"active", "deferred", "scheduled"}.at(std::size_t(state));
}

std::optional<Timestamp> scheduledTimeOf(const Message &message)
{
    return annotationOf(message, annotation::scheduledTime).asTime();
}

std::optional<Timestamp> expiryOf(const Message &message)
{
    const auto lifetime = message.header(Message::HeaderField::TimeToLive).asInteger();
    const std::optional<Position> position = positionOf(message);
    if (!lifetime || *lifetime >= UINT32_MAX || !position)
        return std::nullopt;
    return std::max(fromUnixMs(position->enqueuedMs),
                    scheduledTimeOf(message).value_or(Timestamp()))
           + Milliseconds(*lifetime);
}

std::string sessionOf(const Message &message)
{
    return message.field(Message::Field::GroupId).toText();
}

std::int64_t toTicks(Timestamp time)
{
    return ticksAtUnixEpoch + toUnixMs(time) * ticksPerMs;
}

Timestamp fromTicks(std::int64_t ticks)
{
    return fromUnixMs((std::max<std::int64_t>(ticks, 0) - ticksAtUnixEpoch) / ticksPerMs);
}

std::string swapLockTokenOrder(std::string_view bytes)
{
    // The tag is a .NET GUID, whose first three fields are little-endian.
    std::string swapped(bytes);
    swapped.resize(16);
    std::reverse(swapped.begin(), swapped.begin() + 4);
    std::swap(swapped[4], swapped[5]);
    std::swap(swapped[6], swapped[7]);
    return swapped;
}

} // namespace weir::dialect
