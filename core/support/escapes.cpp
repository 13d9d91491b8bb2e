#include "core/support/escapes.h"

#include <QString>
#include <fmt/core.h>

#include <QList>
#include <algorithm>
#include <charconv>

namespace weir {
namespace {

bool isHidden(char32_t c)
{
    // Emoji and several scripts are spelt with the two joiners.
    if (c == '\t' || c == '\n' || c == 0x200C || c == 0x200D)
        return false;
    const QChar::Category category = QChar::category(c);
    return category == QChar::Other_Control || category == QChar::Other_Format
           || category == QChar::Separator_Line || category == QChar::Separator_Paragraph;
}

/// The code unit of the \uXXXX that the text starts with, or 0.
char16_t unitAt(std::string_view text)
{
    std::uint16_t unit = 0;
    if (text.size() < 6 || !text.starts_with("\\u"))
        return 0;
    const char *end = text.data() + 6;
    return std::from_chars(text.data() + 2, end, unit, 16).ptr == end ? unit : 0;
}

struct Escape
{
    char32_t meaning = 0; ///< 0 if there is none.
    std::size_t length = 1;
};

Escape escapeAt(std::string_view text)
{
    constexpr std::string_view letters = "\"\\/bfnrt";
    constexpr std::u32string_view meanings = U"\"\\/\b\f\n\r\t";
    if (text.size() > 1 && letters.find(text[1]) != std::string_view::npos)
        return {meanings[letters.find(text[1])], 2};
    const char16_t unit = unitAt(text);
    if (QChar::isHighSurrogate(unit) && QChar::isLowSurrogate(unitAt(text.substr(6))))
        return {QChar::surrogateToUcs4(unit, unitAt(text.substr(6))), 12};
    return unit == 0 || QChar::isSurrogate(unit) ? Escape() : Escape{unit, 6};
}

std::string resolved(std::string_view text, bool (*stays)(char32_t))
{
    std::string result;
    for (std::size_t at = text.find('\\'); at != std::string_view::npos; at = text.find('\\')) {
        const auto [meaning, length] = escapeAt(text.substr(at));
        if (meaning == 0 || stays(meaning))
            result += text.substr(0, at + length);
        else
            result.append(text.substr(0, at)) += QString::fromUcs4(&meaning, 1).toStdString();
        text.remove_prefix(at + length);
    }
    return result.append(text);
}

} // namespace

std::string withHiddenEscaped(std::string_view text)
{
    if (std::ranges::all_of(text, [](char c) { return (c >= ' ' && c <= '~') || c == '\n'; }))
        return std::string(text);
    const QList<uint> characters = QString::fromUtf8(text).toUcs4();
    QString shown;
    for (qsizetype i = 0; i < characters.size(); ++i) {
        const char32_t c = characters[i];
        const bool stays = !isHidden(c) || (c == '\r' && characters.value(i + 1) == '\n');
        for (const char16_t unit : QChar::fromUcs4(c)) {
            if (stays)
                shown += QChar(unit);
            else
                shown += QString::fromStdString(fmt::format("\\u{:04X}", unsigned(unit)));
        }
    }
    return shown.toStdString();
}

std::string withoutEscapes(std::string_view text)
{
    return resolved(text, [](char32_t) { return false; });
}

std::string withFewestEscapes(std::string_view validJson)
{
    return resolved(validJson,
                    [](char32_t c) { return c < ' ' || c == '"' || c == '\\' || isHidden(c); });
}

} // namespace weir
