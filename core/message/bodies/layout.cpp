#include "core/message/bodies/layout.h"

#include "core/support/json/node.h"
#include "core/support/text.h"

#include <QRegularExpression>
#include <QXmlStreamReader>

namespace weir::bodies {
namespace {

bool isXml(std::string_view bytes)
{
    QXmlStreamReader reader(QString::fromUtf8(bytes));
    while (!reader.atEnd())
        reader.readNext();
    return !reader.hasError();
}

// A writer would spell quotes and entities its own way, so this only breaks lines between tags.
std::string indentedXml(std::string_view bytes, std::size_t enough)
{
    static const QRegularExpression piece(
        R"(<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?.*?\?>|<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>|[^<]++|<)",
        QRegularExpression::DotMatchesEverythingOption);
    enum class Kind { Start, End, Whole, Text };
    const QString xml = QString::fromUtf8(bytes);
    QString text;
    QString blank; // Held back until it is clear that it is not an element's content.
    Kind previous = Kind::Text;
    int depth = 0;
    for (auto pieces = piece.globalMatch(xml);
         pieces.hasNext() && std::size_t(text.size()) <= enough;) {
        const QString token = pieces.next().captured();
        const Kind kind = !token.startsWith('<') || token.startsWith("<![CDATA[") ? Kind::Text
                          : token.startsWith("</")                                ? Kind::End
                          : token.endsWith("/>") || token.startsWith("<!") || token.startsWith("<?")
                              ? Kind::Whole
                              : Kind::Start;
        if (token.trimmed().isEmpty()) {
            blank = token;
            continue;
        }
        depth -= kind == Kind::End ? 1 : 0;
        const bool staysInLine = kind == Kind::Text || previous == Kind::Text
                                 || (previous == Kind::Start && kind == Kind::End);
        text += (staysInLine ? blank : '\n' + QString(2 * std::clamp(depth, 0, 40), ' ')) + token;
        depth += kind == Kind::Start ? 1 : 0;
        previous = kind;
        blank.clear();
    }
    return text.toStdString();
}

std::string hexDump(std::string_view bytes, std::size_t enough)
{
    constexpr std::size_t width = 16;
    std::string text;
    for (std::size_t offset = 0; offset < bytes.size() && text.size() <= enough; offset += width) {
        std::string row(bytes.substr(offset, width));
        const std::string digits = QByteArray::fromStdString(row).toHex(' ').toStdString();
        std::ranges::replace_if(
            row, [](unsigned char c) { return c < ' ' || c > '~'; }, '.');
        text += fmt::format("{:06x}  {:<{}} {}\n", offset, digits, 3 * width, row);
    }
    return text;
}

} // namespace

View bestViewOf(std::string_view bytes)
{
    const auto isBinary = [](unsigned char c) {
        return c < ' ' && c != '\t' && c != '\n' && c != '\r';
    };
    if (!isUtf8(bytes) || std::ranges::any_of(bytes, isBinary))
        return View::Hex;
    if (json::parse(bytes))
        return View::Json;
    return isXml(bytes) ? View::Xml : View::Text;
}

std::string laidOut(std::string_view bytes, View view, std::size_t enough)
{
    switch (view) {
    case View::Json:
        return json::indented(bytes);
    case View::Xml:
        return indentedXml(bytes, enough);
    case View::Text:
        return std::string(bytes);
    default:
        return hexDump(bytes, enough);
    }
}

} // namespace weir::bodies
