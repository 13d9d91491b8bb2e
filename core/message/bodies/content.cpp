#include "core/message/bodies/content.h"

#include "core/message/bodies/gzip.h"
#include "core/message/bodies/legacy.h"
#include "core/message/bodies/value_json.h"
#include "core/support/text.h"

#include <QStringEncoder>

namespace weir::bodies {
namespace {

using Wrapping = Content::Wrapping;

bool isMarkedAsGzip(const Message &message)
{
    const auto saysGzip = [](const Value &value) {
        return caseFolded(value.toText()).find("gzip") != std::string::npos;
    };
    return saysGzip(message.field(Message::Field::ContentEncoding))
           || saysGzip(message.field(Message::Field::ContentType))
           || saysGzip(message.property("Content-Encoding").value_or(Value()));
}

std::string rendered(std::string_view sections)
{
    json::Node all = json::Node::array();
    while (const std::optional<std::string_view> section = encoding::firstValue(sections)) {
        all.add({}, treeOf(encoding::describedOf(*section)->value));
        sections.remove_prefix(section->size());
    }
    return json::compact(all.children.size() == 1 ? all.children.front() : all);
}

void unwrap(Content &content, Wrapping wrapping, std::string inner)
{
    content.bytes = std::move(inner);
    content.wrappings.push_back(wrapping);
}

void decodeUtf16(Content &content)
{
    const ByteOrderMark mark = markOf(content.bytes);
    if (std::optional<std::string> text =
            mark.size == 2 ? decodedText(content.bytes) : std::nullopt)
        unwrap(content,
               mark.encoding == std::string_view("UTF-16BE") ? Wrapping::Utf16BigEndian
                                                             : Wrapping::Utf16,
               std::move(*text));
}

std::string packed(const std::string &bytes, Wrapping wrapping)
{
    if (wrapping == Wrapping::Gzip)
        return gzip(bytes);
    if (wrapping == Wrapping::LegacyString || wrapping == Wrapping::LegacyBytes)
        return wrapLegacy(bytes, wrapping == Wrapping::LegacyString ? LegacyKind::String
                                                                    : LegacyKind::Bytes);
    QStringEncoder encoder(wrapping == Wrapping::Utf16 ? QStringEncoder::Utf16LE
                                                       : QStringEncoder::Utf16BE,
                           QStringEncoder::Flag::WriteBom);
    return QByteArray(encoder.encode(QString::fromStdString(bytes))).toStdString();
}

} // namespace

Content Content::of(const Message &message)
{
    Message::Body body = message.body();
    if (body.isEncoded)
        return {.bytes = rendered(body.bytes), .isRendering = true};

    Content content{std::move(body.bytes)};
    if (const std::optional<LegacyKind> kind = legacyKindOf(content.bytes)) {
        if (std::optional<std::string> inner = unwrapLegacy(content.bytes, *kind))
            unwrap(content,
                   *kind == LegacyKind::String ? Wrapping::LegacyString : Wrapping::LegacyBytes,
                   std::move(*inner));
        else
            content.problem = "This legacy .NET wrapping cannot be read.";
    }
    if (looksLikeGzip(content.bytes)) {
        if (Result<std::string> inner = gunzip(content.bytes))
            unwrap(content, Wrapping::Gzip, std::move(*inner));
        else
            content.problem = inner.error().message;
    } else if (isMarkedAsGzip(message)) {
        content.problem = "The body is marked as gzip, but it is not.";
    }
    decodeUtf16(content);
    return content;
}

std::string Content::label() const
{
    constexpr std::array names = {"legacy .NET string", "legacy .NET bytes", "gzip", "UTF-16",
                                  "UTF-16"};
    std::vector<std::string> parts;
    parts.reserve(wrappings.size());
    for (const Wrapping wrapping : wrappings)
        parts.emplace_back(names[std::size_t(wrapping)]);
    if (isRendering)
        return "AMQP value, shown as JSON";
    return parts.empty() ? std::string() : joined(parts, ", ") + ", decoded";
}

std::string Content::pack(std::string_view replacement) const
{
    std::string result(replacement);
    std::for_each(wrappings.rbegin(), wrappings.rend(),
                  [&result](Wrapping wrapping) { result = packed(result, wrapping); });
    return result;
}

} // namespace weir::bodies
