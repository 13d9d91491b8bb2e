#include "core/handlers/handler.h"

#include "core/support/json/node.h"
#include "core/support/text.h"

namespace weir::handlers {

std::string textOf(const HandlerFailure &failure)
{
    return shortened(failure.reason + ": " + failure.description, 1000);
}

Message followUp(const Message &input, std::string_view body)
{
    Message message = Message::withBody(body);
    if (json::parse(body))
        message.setField(Message::Field::ContentType, Value::symbol("application/json"));
    for (const Message::Field field : {Message::Field::CorrelationId, Message::Field::GroupId}) {
        if (const Value value = input.field(field); !value.isNull())
            message.setField(field, value);
    }
    for (const auto &[name, value] : input.properties())
        message.setProperty(name, value);
    return message;
}

} // namespace weir::handlers
