#include "core/operations/feeds/keyed_message.h"

#include "core/bus/dialect/names.h"
#include "core/support/digest.h"
#include "core/support/text.h"

namespace weir::feeds {

void giveFreshId(Message &message)
{
    message.setField(Message::Field::MessageId, Value::text(toHex(randomBytes(16))));
}

Message freshMessage(std::string_view body, std::string_view contentType)
{
    Message message = Message::withBody(body);
    giveFreshId(message);
    message.setField(Message::Field::ContentType, Value::symbol(contentType));
    return message;
}

Message keyedMessage(const dedupe::Key &key, std::string_view json)
{
    Message message = freshMessage(json, "application/json");
    message.setProperty(dialect::processProperty, Value::text(key.process));
    message.setProperty(dialect::keyProperty, Value::text(key.id));
    return message;
}

} // namespace weir::feeds
