#include "core/handlers/body.h"

#include "core/support/text.h"

namespace weir::handlers {

Result<std::string> textOf(const Message &message)
{
    const Message::Body body = message.body();
    const std::optional<std::string> text = decodedText(body.bytes);
    if (body.isEncoded || !text || text->find('\0') != std::string::npos)
        return fail(ErrorKind::BadInput, "The body is not Unicode text.");
    return *text;
}

Result<json::Node> jsonOf(const Message &message)
{
    WEIR_ASSIGN(const std::string text, textOf(message));
    return json::parse(text).map_error([](const Error &error) {
        return Error{error.kind, fmt::format("The body is {}.", error.message)};
    });
}

} // namespace weir::handlers
