#include "core/operations/archive/explorer_message.h"

#include "core/bus/dialect/names.h"
#include "core/message/typed_text.h"
#include "core/operations/archive/dotnet_text.h"
#include "core/support/text.h"

namespace weir::archive {
namespace {

using json::Node;
using Kind = Node::Kind;
using Field = Message::Field;

// Versions differ in the case of their keys, and our own JSON has underscores.
const Node *member(const Node &object, std::string_view name)
{
    for (const Node &child : object.children) {
        std::string key = child.name;
        std::erase(key, '_');
        if (equalIgnoringCase(key, name))
            return &child;
    }
    return nullptr;
}

std::string textIn(const Node &object, std::string_view name)
{
    const Node *found = member(object, name);
    if (!found || found->kind == Kind::Null)
        return {};
    return found->isContainer() ? json::compact(*found) : found->text;
}

Result<Value> plainValue(const Node &node)
{
    if (node.kind == Kind::Null)
        return Value();
    if (node.kind == Kind::Boolean)
        return Value::boolean(node.text == "true");
    if (node.kind != Kind::Number)
        return Value::text(node.isContainer() ? json::compact(node) : node.text);
    const bool isWhole = node.text.find_first_of(".eE") == std::string::npos;
    return TypedText{isWhole ? "long" : "double", node.text}.toValue();
}

Result<Value> typedValue(const Node &entry)
{
    const Node *value = member(entry, "value");
    if (!value || value->kind == Kind::Null)
        return Value();
    const std::string type = textIn(entry, "type");
    if (value->kind == Kind::Number && (type == "Double" || type == "Single"))
        return TypedText{type == "Double" ? "double" : "float", value->text}.toValue();
    return fromDotNetText(type.empty() ? "String" : type, textIn(entry, "value"));
}

Result<> addProperties(Message &message, const Node &properties)
{
    if (!properties.isContainer() && properties.kind != Kind::Null)
        return fail(ErrorKind::BadInput, "'properties' must be an object or an array.");
    const bool isTyped = properties.kind == Kind::Array;
    for (const Node &entry : properties.children) {
        const std::string name = isTyped ? textIn(entry, "key") : entry.name;
        if (name.empty())
            return fail(ErrorKind::BadInput, "a property has no name.");
        if ((isTyped ? textIn(entry, "value") : entry.text) == "System.Byte[]")
            return fail(ErrorKind::BadInput,
                        "the data of the property '{}' is gone: the file has only the words "
                        "System.Byte[]. Remove the property to import the rest.",
                        oneLine(name, 80));
        const Result<Value> value = isTyped ? typedValue(entry) : plainValue(entry);
        if (!value)
            return fail(ErrorKind::BadInput, "the property '{}': {}", oneLine(name, 80),
                        value.error().message);
        message.setProperty(name, *value);
    }
    return {};
}

Result<> addTimes(Message &message, const Node &object)
{
    using namespace std::chrono;
    if (const std::string text = textIn(object, "timeToLive"); !text.empty()) {
        const Result<Value> whole = TypedText{"int", text}.toValue();
        const std::optional<DotNetTicks> span =
            whole ? seconds(*whole->asInteger()) : dotNetSpanOf(text);
        if (!span)
            return fail(ErrorKind::BadInput, "'timeToLive' is neither seconds nor [d.]hh:mm:ss.");
        // The header cannot hold more than 49 days, so the entity's own limit stands in.
        if (const auto count = duration_cast<milliseconds>(*span).count();
            count > 0 && count < UINT32_MAX)
            message.setHeader(Message::HeaderField::TimeToLive, Value::uint32(count));
    }
    // An export's time has passed. Only a template's, in seconds from now, is still to come.
    const Result<Value> delay =
        TypedText{"int", textIn(object, "scheduledEnqueueTimeUtc")}.toValue();
    if (delay && *delay->asInteger() > 0)
        message.setAnnotation(dialect::annotation::scheduledTime,
                              Value::time(now() + seconds(*delay->asInteger())));
    return {};
}

} // namespace

Result<Message> fromExplorer(const Node &object)
{
    const char *bodyKey = member(object, "body") ? "body" : "message";
    if (!member(object, bodyKey))
        return fail(ErrorKind::BadInput,
                    "this is not a message: it has no 'amqp', 'body' or 'message'.");
    const std::string body = textIn(object, bodyKey);
    if (body == "System.Byte[]")
        return fail(ErrorKind::BadInput,
                    "the body's data is gone: the file has only the words System.Byte[].");
    Message message = Message::withBody(body);

    constexpr std::array<std::pair<const char *, Field>, 8> fields = {
        {{"messageId", Field::MessageId},
         {"correlationId", Field::CorrelationId},
         {"contentType", Field::ContentType},
         {"label", Field::Subject},
         {"sessionId", Field::GroupId},
         {"to", Field::To},
         {"replyTo", Field::ReplyTo},
         {"replyToSessionId", Field::ReplyToGroupId}}};
    for (const auto &[key, field] : fields) {
        if (const std::string text = textIn(object, key); !text.empty())
            message.setField(field,
                             field == Field::ContentType ? Value::symbol(text) : Value::text(text));
    }
    if (const std::string key = textIn(object, "partitionKey"); !key.empty())
        message.setAnnotation(dialect::annotation::partitionKey, Value::text(key));
    if (const Node *properties = member(object, "properties"))
        WEIR_TRY(addProperties(message, *properties));
    WEIR_TRY(addTimes(message, object));
    return message;
}

} // namespace weir::archive
