#include "core/engine/dedupe/envelope.h"

#include "core/bus/dialect/names.h"
#include "core/bus/route.h"
#include "core/engine/dedupe/output.h"
#include "core/engine/dedupe/stamp.h"
#include "core/support/text.h"

namespace weir::dedupe {
namespace {

bool isOfTheSender(const Property &property)
{
    const auto &[name, value] = property;
    if (equalIgnoringCase(name, dialect::processProperty)
        || equalIgnoringCase(name, dialect::keyProperty))
        return value.kind() != Value::Kind::Text;
    return !name.starts_with("Weir") && name != verdictProperty && !name.starts_with("DeadLetter");
}

bool decidesTheWay(const Property &annotation)
{
    const std::string &name = annotation.name;
    return name == dialect::annotation::partitionKey
           || (name.starts_with("x-weir-") && name != stampAnnotation
               && name != bus::destinationAnnotation);
}

/// With only what the other has too.
std::string sharedEnvelope(const Message &message, const Message &other)
{
    using Field = Message::Field;
    static const Message blank = Message::withBody({});
    const bool isAlone = &message == &other;
    const auto isSame = [](const Value &value, const std::optional<Value> &others) {
        return others && others->encoded() == value.encoded();
    };
    Message kept = blank;
    for (const Field field : {Field::To, Field::Subject, Field::ReplyTo, Field::CorrelationId,
                              Field::ContentType, Field::ContentEncoding, Field::GroupId}) {
        const Value value = message.field(field);
        if (!value.isNull() && (field != Field::ContentType || value.toText() != "application/json")
            && (isAlone || isSame(value, other.field(field))))
            kept.setField(field, value);
    }
    for (const Property &property : message.properties()) {
        if (isOfTheSender(property)
            && (isAlone || isSame(property.value, other.property(property.name))))
            kept.setProperty(property.name, property.value);
    }
    for (const Property &annotation : message.annotations()) {
        if (decidesTheWay(annotation)
            && (isAlone || isSame(annotation.value, other.annotation(annotation.name))))
            kept.setAnnotation(annotation.name, annotation.value);
    }
    return kept.size() == blank.size() ? std::string() : kept.encode();
}

Message opened(const std::string &envelope)
{
    const Message blank = Message::withBody({});
    return envelope.empty() ? blank : Message::parse(envelope).value_or(blank);
}

} // namespace

std::string envelopeOf(const Message &message)
{
    return sharedEnvelope(message, message);
}

std::string commonEnvelope(const std::vector<std::string> &envelopes)
{
    if (envelopes.empty())
        return {};
    Message common = opened(envelopes.front());
    common.removeProperties({dialect::keyProperty});
    for (const std::string &envelope : envelopes)
        common = opened(sharedEnvelope(common, opened(envelope)));
    return envelopeOf(common);
}

Message messageIn(const std::string &envelope, const Key &key)
{
    Message message = opened(envelope);
    if (!message.property(dialect::processProperty))
        message.setProperty(dialect::processProperty, Value::text(key.process));
    if (!message.property(dialect::keyProperty))
        message.setProperty(dialect::keyProperty, Value::text(key.id));
    return message;
}

} // namespace weir::dedupe
