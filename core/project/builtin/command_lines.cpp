#include "core/project/builtin/command_lines.h"

#include "core/message/bodies/value_json.h"
#include "core/support/json/decode.h"
#include "core/support/text.h"

#include <QString>

#include <algorithm>

namespace weir::handlers::lines {
namespace {

using json::Node;

constexpr double longestRetryAfterSeconds = 3600;

// Readers differ in the encoding that they assume, and in what they take for a line break.
std::string inAscii(std::string line)
{
    if (std::ranges::none_of(line, [](unsigned char byte) { return byte >= 0x80; }))
        return line;
    std::string escaped;
    for (const QChar character : QString::fromStdString(line)) {
        if (character.unicode() < 0x80)
            escaped += character.toLatin1();
        else
            fmt::format_to(std::back_inserter(escaped), "\\u{:04x}", int(character.unicode()));
    }
    return escaped;
}

Node textOrNull(const Value &value)
{
    return value.isNull() ? Node() : Node::string(value.toText());
}

// A misspelt key would otherwise complete a message without its output.
Result<> checkKeys(const Node &object, const std::string &place,
                   std::initializer_list<std::string_view> known)
{
    if (object.kind != Node::Kind::Object)
        return fail(ErrorKind::BadInput, "{} must be an object.", place);
    for (const Node &member : object.children) {
        if (std::ranges::find(known, member.name) == known.end())
            return fail(ErrorKind::BadInput, "{}/{} is no known key.", place,
                        oneLine(member.name, 60));
    }
    return {};
}

template<typename T>
Result<std::optional<T>> memberOf(const Node &object, const std::string &place, const char *name)
{
    std::optional<T> value;
    if (const Node *member = object.find(name))
        WEIR_TRY(json::Fields::readValue(member, place + '/' + name, value));
    return value;
}

Result<> setPropertyFrom(const Node &property, const std::string &place, Message &output)
{
    if (property.isContainer())
        return fail(ErrorKind::BadInput, "{} must be text, a number, true, false or null.", place);
    if (property.kind == Node::Kind::Null) {
        output.removeProperties({property.name});
    } else if (property.kind == Node::Kind::String) {
        output.setProperty(property.name, Value::text(property.text));
    } else if (property.kind == Node::Kind::Boolean) {
        output.setProperty(property.name, Value::boolean(property.text == "true"));
    } else if (property.text.find_first_of(".eE") == std::string::npos) {
        std::int64_t number = 0;
        WEIR_TRY(json::Fields::readValue(&property, place, number));
        output.setProperty(property.name, Value::int64(number));
    } else {
        double number = 0;
        WEIR_TRY(json::Fields::readValue(&property, place, number));
        output.setProperty(property.name, Value::real(number));
    }
    return {};
}

Result<Message> outputIn(const Node &node, const std::string &place, const Message &input)
{
    WEIR_TRY(checkKeys(node, place, {"body", "body_base64", "content_type", "properties"}));
    WEIR_ASSIGN(auto body, memberOf<std::string>(node, place, "body"));
    WEIR_ASSIGN(const auto encoded, memberOf<std::string>(node, place, "body_base64"));
    if (body.has_value() == encoded.has_value())
        return fail(ErrorKind::BadInput, "{} needs either 'body' or 'body_base64'.", place);
    if (encoded)
        body = fromBase64(*encoded);
    if (!body)
        return fail(ErrorKind::BadInput, "{}/body_base64 is not base64.", place);
    Message output = followUp(input, *body);

    WEIR_ASSIGN(const auto type, memberOf<std::string>(node, place, "content_type"));
    if (type && std::ranges::any_of(*type, [](char c) { return c < ' ' || c > '~'; }))
        return fail(ErrorKind::BadInput, "{}/content_type must be printable ASCII.", place);
    if (type)
        output.setField(Message::Field::ContentType, Value::symbol(*type));

    const Node &properties = node["properties"];
    if (properties.kind != Node::Kind::Object && properties.kind != Node::Kind::Null)
        return fail(ErrorKind::BadInput, "{}/properties must be an object.", place);
    for (const Node &property : properties.children)
        WEIR_TRY(
            setPropertyFrom(property, place + "/properties/" + oneLine(property.name, 60), output));
    return output;
}

Result<HandlerFailure> failureIn(const Node &answer, FailureKind kind)
{
    if (!answer["outputs"].children.empty())
        return fail(ErrorKind::BadInput, "/outputs needs the outcome 'complete'.");
    WEIR_ASSIGN(const auto reason, memberOf<std::string>(answer, "", "reason"));
    WEIR_ASSIGN(const auto description, memberOf<std::string>(answer, "", "description"));
    WEIR_ASSIGN(const auto seconds, memberOf<double>(answer, "", "retry_after_seconds"));
    WEIR_ASSIGN(const auto isOutage, memberOf<bool>(answer, "", "outage"));
    const char *usualReason = kind == FailureKind::Permanent ? "CommandRejected" : "CommandFailed";
    const double wait = std::clamp(seconds.value_or(0), 0.0, longestRetryAfterSeconds);
    return HandlerFailure{kind, reason && !reason->empty() ? *reason : usualReason,
                          description.value_or(""), Milliseconds(std::int64_t(1000 * wait)),
                          kind == FailureKind::Transient && isOutage.value_or(false)};
}

} // namespace

std::string requestFor(std::string_view id, const Message &message, const HandlerContext &context)
{
    Node properties = Node::object();
    for (const auto &[name, value] : message.properties())
        properties.add(name, bodies::toJson(value));
    Node request = Node::object();
    request.add("id", id)
        .add("message_id", textOrNull(message.field(Message::Field::MessageId)))
        .add("content_type", textOrNull(message.field(Message::Field::ContentType)))
        .add("attempt", context.attempt())
        .add("idempotency_key", context.idempotencyKey())
        .add("properties", std::move(properties));
    if (const std::string body = message.body().bytes; isUtf8(body))
        request.add("body", body);
    else
        request.add("body_base64", toBase64(body));
    return inAscii(json::compact(request)) + '\n';
}

// A log line may well have the id or quote an answer, and the program may print its request.
std::optional<Result<Node>> answerIn(std::string_view line, std::string_view id)
{
    if (!trimmed(line).starts_with('{') || line.find(id) == std::string_view::npos)
        return std::nullopt;
    Result<Node> answer = json::parse(line);
    const bool isMeant =
        answer ? (*answer)["id"].text == id && (answer->find("outcome") || answer->find("outputs"))
               : line.find("\"outcome\"") != std::string_view::npos
                     && line.find("\"idempotency_key\"") == std::string_view::npos;
    return isMeant ? std::optional(std::move(answer)) : std::nullopt;
}

Result<Handled> follow(const Node &answer, const Message &input, HandlerContext &context)
{
    WEIR_TRY(checkKeys(
        answer, "",
        {"id", "outcome", "outputs", "reason", "description", "retry_after_seconds", "outage"}));
    const std::string &outcome = answer["outcome"].text;
    if (outcome == "retry" || outcome == "dead-letter") {
        WEIR_ASSIGN(HandlerFailure failure,
                    failureIn(answer, outcome == "retry" ? FailureKind::Transient
                                                         : FailureKind::Permanent));
        return Result<Handled>(tl::in_place, tl::unexpected(std::move(failure)));
    }
    if (outcome != "complete")
        return fail(ErrorKind::BadInput, "/outcome must be 'complete', 'retry' or 'dead-letter'.");
    const Node &outputs = answer["outputs"];
    if (outputs.kind != Node::Kind::Array && outputs.kind != Node::Kind::Null)
        return fail(ErrorKind::BadInput, "/outputs must be an array.");
    for (std::size_t i = 0; i < outputs.children.size(); ++i) {
        WEIR_ASSIGN(Message output,
                    outputIn(outputs.children[i], fmt::format("/outputs/{}", i), input));
        context.publish(std::move(output));
    }
    return Result<Handled>(tl::in_place);
}

} // namespace weir::handlers::lines
