#include "core/handlers/body.h"

#include <QStringDecoder>

namespace weir::handlers {

Result<std::string> textOf(const Message &message)
{
    const Message::Body body = message.body();
    QStringDecoder decoder(
        QStringDecoder::encodingForData(body.bytes).value_or(QStringDecoder::Utf8),
        QStringDecoder::Flag::Stateless);
    const QString text = decoder.decode(body.bytes);
    if (body.isEncoded || decoder.hasError() || text.contains(QChar(0)))
        return fail(ErrorKind::BadInput, "The body is not Unicode text.");
    return text.toStdString();
}

Result<json::Node> jsonOf(const Message &message)
{
    WEIR_ASSIGN(const std::string text, textOf(message));
    return json::parse(text).map_error([](const Error &error) {
        return Error{error.kind, fmt::format("The body is {}.", error.message)};
    });
}

} // namespace weir::handlers
