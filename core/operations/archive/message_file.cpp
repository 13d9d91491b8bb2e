#include "core/operations/archive/message_file.h"

#include "core/operations/archive/explorer_message.h"
#include "core/operations/archive/message_json.h"
#include "core/support/files/json_records.h"
#include "core/support/json/difference.h"
#include "core/support/json/pointer.h"
#include "core/support/text.h"

#include <algorithm>

namespace weir::archive {
namespace {

using json::Node;

constexpr std::int64_t formatVersion = 1;
constexpr std::size_t largestMessage = 100 << 20; // Premium's.

Result<std::optional<std::string>> bodyIn(const Node &line)
{
    if (const Node *text = line.find("body"))
        return text->kind == Node::Kind::String ? text->text : json::compact(*text);
    const Node *encoded = line.find("body_base64");
    const std::optional<std::string> bytes = encoded ? fromBase64(encoded->text) : std::nullopt;
    if (encoded && !bytes)
        return fail(ErrorKind::BadInput, "'body_base64' is not Base64.");
    return bytes;
}

// Older exports show a decimal as its encoding in hex.
bool isOnlyInHex(const json::Difference &change, const Message &message)
{
    return std::ranges::any_of(message.properties(), [&change](const Property &property) {
        const std::string_view whole = property.value.encoded();
        const std::optional<encoding::Described> described = encoding::describedOf(whole);
        return change.pointer == json::pointerStep(property.name)
               && change.after == '"' + toHex(described ? described->value : whole) + '"';
    });
}

// Someone who edits the readable part must not have that edit quietly ignored.
Result<Message> fromExport(const Node &line, const Node &amqp)
{
    if (const Node *version = line.find("weir_export");
        version && version->text != std::to_string(formatVersion))
        return fail(ErrorKind::BadInput,
                    "it was exported by a newer Weir. Upgrade Weir to import it.");
    const std::optional<std::string> bytes = fromBase64(amqp.text);
    Result<Message> message = Message::parse(bytes.value_or(""));
    if (!bytes || bytes->empty() || !message)
        return fail(ErrorKind::BadInput, "'amqp' is not a whole message in Base64.");

    WEIR_ASSIGN(const std::optional<std::string> body, bodyIn(line));
    if (body && *body != message->body().bytes)
        message->setBody(*body);
    const Node *properties = line.find("properties");
    WEIR_ASSIGN(const Node exact, json::parse(jsonLine(*toJson(*message).find("properties"))));
    auto changes = json::differences(exact, properties ? *properties : exact);
    std::erase_if(changes, [&](const auto &change) { return isOnlyInHex(change, *message); });
    if (!changes.empty())
        return fail(
            ErrorKind::BadInput,
            "'properties' no longer agrees with the exact copy in 'amqp' ({}). Remove 'properties' "
            "to import the exact copy, or 'amqp' to import the line as it reads.",
            oneLine(json::summary(changes), 200));
    return message;
}

Result<Message> messageIn(const Node &object)
{
    if (const Node *amqp = object.find("amqp"))
        return fromExport(object, *amqp);
    if (!object.find("body_base64"))
        return fromExplorer(object);
    WEIR_ASSIGN(const std::optional<std::string> body, bodyIn(object));
    WEIR_ASSIGN(Message message, fromExplorer(Node(object).add("body", Node())));
    message.setBody(*body);
    return message;
}

} // namespace

std::string exportLine(const Message &message)
{
    return jsonLine(deadLetterJson(message)
                        .add("weir_export", formatVersion)
                        .add("amqp", toBase64(message.encode())))
           + '\n';
}

Result<> readMessageFile(const std::string &path, const MessageVisitor &visit,
                         std::size_t maxMessageBytes)
{
    WEIR_ASSIGN(const auto reader, files::TextReader::open(path));
    if (caseFolded(reader->name()).ends_with(".csv"))
        return fail(
            ErrorKind::BadInput,
            "{} is a table, which cannot hold a message exactly. Import a JSON Lines export.",
            path);
    // The body is there twice, perhaps in Base64 both times, and the properties more often.
    const std::size_t maxLineBytes = 3 * std::min(maxMessageBytes, largestMessage) + (4 << 20);
    return files::readJsonObjects(
        *reader, maxLineBytes,
        [&](std::int64_t line, std::string_view, const Node &object) -> Result<> {
            Result<Message> message = messageIn(object);
            return message ? visit(*message, line)
                           : files::errorAt(path, line, message.error().message);
        });
}

} // namespace weir::archive
