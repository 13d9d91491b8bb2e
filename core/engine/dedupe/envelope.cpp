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
    return !name.starts_with("Weir") && name != verdictProperty;
}

bool decidesTheWay(const Property &annotation)
{
    const std::string &name = annotation.name;
    return name == dialect::annotation::partitionKey
           || (name.starts_with("x-weir-") && name != stampAnnotation
               && name != bus::destinationAnnotation);
}

} // namespace

std::string envelopeOf(const Message &message)
{
    using Field = Message::Field;
    static const Message blank = Message::withBody({});
    Message kept = blank;
    for (const Field field : {Field::To, Field::Subject, Field::ReplyTo, Field::CorrelationId,
                              Field::ContentType, Field::ContentEncoding, Field::GroupId}) {
        const Value value = message.field(field);
        if (!value.isNull()
            && (field != Field::ContentType || value.toText() != "application/json"))
            kept.setField(field, value);
    }
    for (const Property &property : message.properties()) {
        if (isOfTheSender(property))
            kept.setProperty(property.name, property.value);
    }
    for (const Property &annotation : message.annotations()) {
        if (decidesTheWay(annotation))
            kept.setAnnotation(annotation.name, annotation.value);
    }
    return kept.size() == blank.size() ? std::string() : kept.encode();
}

Message messageIn(const std::string &envelope, const Key &key)
{
    Message message = Message::withBody({});
    if (!envelope.empty())
        message = Message::parse(envelope).value_or(message);
    if (!message.property(dialect::processProperty))
        message.setProperty(dialect::processProperty, Value::text(key.process));
    if (!message.property(dialect::keyProperty))
        message.setProperty(dialect::keyProperty, Value::text(key.id));
    return message;
}

} // namespace weir::dedupe
