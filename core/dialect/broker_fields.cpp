#include "core/dialect/broker_fields.h"

#include "core/base/digest.h"
#include "core/base/text.h"
#include "core/dialect/names.h"

#include "core/dialect/replay_rule.h"
#include <algorithm>

namespace weir::dialect {
namespace {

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
    return annotationOf(message, annotation::messageState).asInteger().value_or(0) == 0;
}

void removeBrokerFields(Message &message)
{
    static const encoding::Slices names = {
        annotation::sequenceNumber,      annotation::enqueuedTime,     annotation::lockedUntil,
        annotation::messageState,        annotation::scheduledTime,    "x-opt-lock-token",
        "x-opt-enqueue-sequence-number", annotation::deadLetterSource, "x-opt-partition-id"};
    message.removeAnnotations(names);
    message.removeDeliveryAnnotations();
    if (!message.header(Message::HeaderField::DeliveryCount).isNull())
        message.setHeader(Message::HeaderField::DeliveryCount, Value());
}

std::string derivedId(std::string_view purpose, const Position &input, const Value &inputId)
{
    return toHex(Digest::of(fmt::format("{}\n{}\n{}\n{}", purpose, input.enqueuedMs, input.sequence,
                                        inputId.toText()))
                     .view());
}

void markAsOutput(Message &message, std::string_view purpose, const Position &input,
                  const Value &inputId)
{
    removeBrokerFields(message);
    static const encoding::Slices marker = {replayMarker};
    message.removeProperties(marker);
    message.setField(Message::Field::MessageId, Value::text(derivedId(purpose, input, inputId)));
    if (!inputId.isNull())
        message.setProperty(inputIdProperty, inputId);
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
