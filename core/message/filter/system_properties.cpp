#include "core/message/filter/expression.h"
#include "core/support/text.h"

#include <algorithm>
#include <variant>

namespace weir::filter {
namespace {

using Annotation = std::string_view;

struct Source
{
    std::string_view name;
    std::variant<Message::Field, Message::HeaderField, Annotation> place;
};

const Source *sourceOf(std::string_view name)
{
    static const std::vector<Source> sources = {
        {"MessageId", Message::Field::MessageId},
        {"CorrelationId", Message::Field::CorrelationId},
        {"To", Message::Field::To},
        {"ReplyTo", Message::Field::ReplyTo},
        {"Label", Message::Field::Subject},
        {"Subject", Message::Field::Subject},
        {"ContentType", Message::Field::ContentType},
        {"SessionId", Message::Field::GroupId},
        {"ReplyToSessionId", Message::Field::ReplyToGroupId},
        {"DeliveryCount", Message::HeaderField::DeliveryCount},
        {"TimeToLive", Message::HeaderField::TimeToLive},
        {"SequenceNumber", "x-opt-sequence-number"},
        {"EnqueuedTimeUtc", "x-opt-enqueued-time"},
        {"ScheduledEnqueueTimeUtc", "x-opt-scheduled-enqueue-time"},
        {"PartitionKey", "x-opt-partition-key"},
        {"DeadLetterSource", "x-opt-deadletter-source"},
    };
    const auto source = std::ranges::find_if(
        sources, [&](const Source &candidate) { return equalIgnoringCase(candidate.name, name); });
    return source == sources.end() ? nullptr : &*source;
}

} // namespace

bool isSystemProperty(std::string_view name)
{
    return sourceOf(name) != nullptr;
}

Value systemProperty(const Message &message, std::string_view name)
{
    const Source *source = sourceOf(name);
    if (!source)
        return {};
    if (const auto *field = std::get_if<Message::Field>(&source->place))
        return message.field(*field);
    if (const auto *field = std::get_if<Message::HeaderField>(&source->place))
        return message.header(*field);
    return message.annotation(std::get<Annotation>(source->place)).value_or(Value());
}

} // namespace weir::filter
