#include "core/support/text.h"

#include "core/support/escapes.h"

#include <QLocale>
#include <QString>

#include <QRegularExpression>
#include <QStringDecoder>
#include <algorithm>
#include <unicode/ucnv.h>

namespace weir {
namespace {

bool isAscii(std::string_view text)
{
    return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

char asciiLower(char c)
{
    return c >= 'A' && c <= 'Z' ? char(c - 'A' + 'a') : c;
}

QByteArray borrowed(std::string_view bytes)
{
    return QByteArray::fromRawData(bytes.data(), qsizetype(bytes.size()));
}

} // namespace

std::string_view trimmed(std::string_view text)
{
    constexpr std::string_view blanks = " \t\r\n";
    const std::size_t first = text.find_first_not_of(blanks);
    if (first == std::string_view::npos)
        return {};
    return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string caseFolded(std::string_view text)
{
    if (!isAscii(text))
        return QString::fromUtf8(borrowed(text)).toCaseFolded().toStdString();
    std::string folded(text);
    std::ranges::transform(folded, folded.begin(), [](char c) { return asciiLower(c); });
    return folded;
}

bool equalIgnoringCase(std::string_view a, std::string_view b)
{
    // Filters compare property names for every message, and those are nearly always ASCII.
    for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
        if (((a[i] | b[i]) & 0x80) != 0)
            return caseFolded(a) == caseFolded(b);
        if (asciiLower(a[i]) != asciiLower(b[i]))
            return false;
    }
    return a.size() == b.size();
}

bool isUtf8(std::string_view bytes)
{
    return borrowed(bytes).isValidUtf8();
}

ByteOrderMark markOf(std::string_view bytes)
{
    UErrorCode status = U_ZERO_ERROR;
    int size = 0;
    const char *encoding = ucnv_detectUnicodeSignature(
        bytes.data(), int(std::min<std::size_t>(bytes.size(), 4)), &size, &status);
    // The marks of other encodings are plain text in UTF-8.
    return encoding && QStringConverter::encodingForName(encoding)
               ? ByteOrderMark{encoding, std::size_t(size)}
               : ByteOrderMark();
}

std::optional<std::string> decodedText(std::string_view bytes)
{
    const ByteOrderMark mark = markOf(bytes);
    QStringDecoder decoder(mark.encoding ? mark.encoding : "UTF-8",
                           QStringDecoder::Flag::Stateless);
    const QString text = decoder.decode(bytes);
    const bool isWhole =
        mark.size % 2 == 1
        || bytes.size() % std::max<std::size_t>(mark.size, 1) == 0; // A wide mark is one unit.
    return decoder.hasError() || !isWhole || !text.isValidUtf16()
               ? std::nullopt
               : std::optional(text.toStdString());
}

std::string shortened(std::string_view text, std::size_t maxBytes)
{
    if (text.size() <= maxBytes)
        return std::string(text);
    std::size_t end = maxBytes;
    while (end > 0 && (text[end] & 0xC0) == 0x80)
        --end;
    return std::string(text.substr(0, end)) + "…";
}

std::string oneLine(std::string_view text, std::size_t maxBytes)
{
    std::string line = shortened(text, maxBytes);
    std::ranges::replace_if(
        line, [](char c) { return c >= '\t' && c <= '\r'; }, ' ');
    return withHiddenEscaped(line);
}

std::string joined(const std::vector<std::string> &parts, std::string_view separator)
{
    std::string text;
    for (const std::string &part : parts) {
        if (&part != parts.data())
            text += separator;
        text += part;
    }
    return text;
}

std::string grouped(std::int64_t number)
{
    return QLocale(QLocale::English).toString(qlonglong(number)).toStdString();
}

std::string counted(std::int64_t number, std::string_view noun)
{
    return grouped(number) + ' ' + std::string(noun) + (number == 1 ? "" : "s");
}

std::string toHex(std::string_view bytes)
{
    return borrowed(bytes).toHex().toStdString();
}

std::string toBase64(std::string_view bytes)
{
    return borrowed(bytes).toBase64().toStdString();
}

std::optional<std::string> fromBase64(std::string_view text)
{
    const auto bytes =
        QByteArray::fromBase64Encoding(borrowed(text), QByteArray::AbortOnBase64DecodingErrors);
    return bytes ? std::optional(bytes.decoded.toStdString()) : std::nullopt;
}

bool matches(std::string_view text, const char *pattern)
{
    const QRegularExpression expression(QRegularExpression::anchoredPattern(pattern));
    return expression.match(QString::fromUtf8(text)).hasMatch();
}

} // namespace weir
