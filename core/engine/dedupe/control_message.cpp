#include "core/engine/dedupe/control_message.h"

#include "core/bus/dialect/names.h"
#include "core/support/digest.h"
#include "core/support/text.h"

#include <QByteArrayList>

namespace weir::dedupe {
namespace {

constexpr const char *kindProperty = "WeirControl";
constexpr const char *holderProperty = "WeirHolder";

Message controlMessage(const char *kind, std::string_view body)
{
    Message message = Message::withBody(body);
    message.setField(Message::Field::MessageId, Value::text(toHex(randomBytes(16))));
    message.setField(Message::Field::Subject, Value::text(std::string("Weir's ") + kind));
    message.setProperty(kindProperty, Value::text(kind));
    return message;
}

} // namespace

// A line for each key, percent-encoded, as a key may hold any bytes.
Message withdrawalOf(const std::string &process, const std::vector<std::string> &ids)
{
    std::string lines;
    for (const std::string &id : ids)
        lines += QByteArray::fromStdString(id).toPercentEncoding().toStdString() + '\n';
    Message message = controlMessage("withdrawal", lines);
    message.setProperty(dialect::processProperty, Value::text(process));
    return message;
}

std::optional<std::vector<Key>> withdrawnKeysIn(const Message &message)
{
    if (message.propertyText(kindProperty) != "withdrawal")
        return std::nullopt;
    const std::string process = message.propertyText(dialect::processProperty);
    std::vector<Key> keys;
    for (const QByteArray &line : QByteArray::fromStdString(message.body().bytes).split('\n')) {
        if (!line.isEmpty())
            keys.push_back({process, QByteArray::fromPercentEncoding(line).toStdString()});
    }
    return keys;
}

Message Baton::toMessage() const
{
    Message message = controlMessage("baton", token);
    message.setProperty(holderProperty, Value::text(holder));
    return message;
}

std::optional<Baton> Baton::in(const Message &message)
{
    if (message.propertyText(kindProperty) != "baton")
        return std::nullopt;
    return Baton{message.body().bytes, message.propertyText(holderProperty)};
}

} // namespace weir::dedupe
