#include "core/engine/dedupe/control_message.h"

#include "core/bus/dialect/names.h"
#include "core/support/digest.h"
#include "core/support/text.h"

#include <QByteArrayList>

namespace weir::dedupe {
namespace {

constexpr const char *kindProperty = "WeirControl";
constexpr const char *holderProperty = "WeirHolder";
constexpr const char *absentKeyProperty = "WeirAbsentKey";
constexpr const char *aboutProperty = "WeirAbout";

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

Message Decision::toMessage() const
{
    Message message = controlMessage(approves ? "approval" : "refusal", by);
    message.setProperty(dialect::processProperty, Value::text(process));
    message.setProperty(aboutProperty, Value::text(snapshot));
    return message;
}

std::optional<Decision> Decision::in(const Message &message)
{
    const std::string kind = message.propertyText(kindProperty);
    if (kind != "approval" && kind != "refusal")
        return std::nullopt;
    return Decision{message.propertyText(dialect::processProperty),
                    message.propertyText(aboutProperty), kind == "approval",
                    oneLine(message.body().bytes, 300)};
}

Message Absence::toMessage() const
{
    Message message = controlMessage("absence", envelope);
    const std::string whole = fmt::format("{}:{}:{}{}{}", snapshot.size(), key.process.size(),
                                          snapshot, key.process, key.id);
    message.setField(Message::Field::MessageId, Value::text(toHex(Digest::of(whole).view())));
    message.setProperty(dialect::processProperty, Value::text(key.process));
    message.setProperty(absentKeyProperty, Value::text(key.id));
    message.setProperty(aboutProperty, Value::text(snapshot));
    return message;
}

std::optional<Absence> Absence::in(const Message &message)
{
    if (message.propertyText(kindProperty) != "absence")
        return std::nullopt;
    return Absence{
        {message.propertyText(dialect::processProperty), message.propertyText(absentKeyProperty)},
        message.propertyText(aboutProperty),
        message.body().bytes};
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
