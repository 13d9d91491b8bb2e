#include "core/support/files/format_code.h"

#include <QRegularExpression>

#include <algorithm>
#include <map>

namespace weir::files {
namespace {

void addBracket(FormatSection &section, const QString &inside)
{
    static const QRegularExpression condition("^([<>=]+)(.*)$");
    static const QRegularExpression elapsed("^(h+|m+|s+)$");
    if (inside.startsWith('$')) { // A currency and a locale, as in [$€-407].
        section.tokens.push_back({FormatToken::Literal, inside.mid(1).split('-')[0].toStdString()});
    } else if (inside.toLower().contains(elapsed)) {
        section.tokens.push_back({FormatToken::Elapsed, inside.toLower().toStdString()});
    } else if (const QRegularExpressionMatch match = condition.match(inside); match.hasMatch()) {
        section.comparison = match.captured(1).toStdString();
        section.limit = match.captured(2).toDouble();
    }
}

FormatToken tokenOf(const QString &word)
{
    using enum FormatToken::Kind;
    static const std::map<QChar, FormatToken::Kind> kinds = {
        {u'0', Digit}, {u'#', Digit}, {u'?', Digit},   {u'.', Point}, {u',', Comma},
        {u'/', Slash}, {u'@', Text},  {u'%', Percent}, {u'y', Year},  {u'm', Month},
        {u'd', Day},   {u'h', Hour},  {u's', Second}};
    const QString lower = word.toLower();
    if (word[0] == '"')
        return {Literal, word.mid(1).remove('"').toStdString()};
    if (word[0] == '\\')
        return {Literal, word.mid(1).toStdString()};
    if (lower == "general")
        return {General, {}};
    if (lower == "am/pm" || lower == "a/p")
        return {HalfDay, word.toStdString()};
    if (lower == "e+" || lower == "e-")
        return {Exponent, word.toStdString()};
    const auto found = kinds.find(lower[0]);
    return {found == kinds.end() ? Literal : found->second, word.toStdString()};
}

/// Programs that write workbooks let `0.00 USD` pass without quotes, and its S and D are no date.
void findUnits(FormatSection &section)
{
    bool isNumber = false;
    for (FormatToken &token : section.tokens) {
        isNumber |= token.kind == FormatToken::Digit;
        if (token.kind >= FormatToken::Year) {
            if (!isNumber)
                return;
            token.kind = FormatToken::Literal;
        }
    }
}

/// An m means minutes after hours or before seconds.
void findMinutes(FormatSection &section)
{
    FormatToken *before = nullptr;
    for (FormatToken &token : section.tokens) {
        if (token.kind < FormatToken::Year || token.kind == FormatToken::HalfDay)
            continue;
        const auto isShortMonth = [](const FormatToken &each) {
            return each.kind == FormatToken::Month && each.text.size() <= 2;
        };
        if (before && isShortMonth(token) && (before->text[0] == 'h' || before->text[0] == 'H'))
            token.kind = FormatToken::Minute;
        if (before && isShortMonth(*before) && token.kind == FormatToken::Second)
            before->kind = FormatToken::Minute;
        before = &token;
    }
}

} // namespace

bool FormatSection::has(FormatToken::Kind kind) const
{
    return std::any_of(tokens.begin(), tokens.end(),
                       [&](const FormatToken &token) { return token.kind == kind; });
}

bool FormatSection::isTime() const
{
    return std::any_of(tokens.begin(), tokens.end(),
                       [](const FormatToken &token) { return token.kind >= FormatToken::Year; });
}

std::vector<FormatSection> parseFormatCode(std::string_view code)
{
    static const QRegularExpression words(
        R"("[^"]*"?|\[[^\]]*\]|[\\_*].|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.)",
        QRegularExpression::CaseInsensitiveOption);
    QString text = QString::fromUtf8(code.data(), qsizetype(code.size()));
    const auto hasMark = [&](const char *mark) { return text.contains(mark, Qt::CaseInsensitive); };
    // These stand for the reader's own regional settings.
    if (hasMark("[$-F800]") || hasMark("[$-x-sysdate]"))
        text = "yyyy-mm-dd";
    else if (hasMark("[$-F400]") || hasMark("[$-x-systime]"))
        text = "hh:mm:ss";
    else if (text.isEmpty())
        text = "General";

    std::vector<FormatSection> sections(1);
    for (QRegularExpressionMatchIterator each = words.globalMatch(text); each.hasNext();) {
        const QString word = each.next().captured();
        if (word == ";")
            sections.emplace_back();
        else if (word[0] == '[')
            addBracket(sections.back(), word.mid(1, word.size() - 2));
        else if (word[0] != '_' && word[0] != '*')
            sections.back().tokens.push_back(tokenOf(word));
    }
    for (FormatSection &section : sections) {
        findUnits(section);
        findMinutes(section);
    }
    return sections;
}

std::string_view builtInFormatCode(int id)
{
    // The currency of 5 to 8, 42 and 44 is the reader's own, so they have none here.
    static const std::map<int, std::string_view> codes = {
        {1, "0"},
        {2, "0.00"},
        {3, "#,##0"},
        {4, "#,##0.00"},
        {9, "0%"},
        {10, "0.00%"},
        {11, "0.00E+00"},
        {14, "yyyy-mm-dd"},
        {15, "d-mmm-yy"},
        {16, "d-mmm"},
        {17, "mmm-yy"},
        {18, "h:mm AM/PM"},
        {19, "h:mm:ss AM/PM"},
        {20, "h:mm"},
        {21, "h:mm:ss"},
        {22, "yyyy-mm-dd hh:mm"},
        {32, "h:mm"},
        {33, "h:mm:ss"},
        {45, "mm:ss"},
        {46, "[h]:mm:ss"},
        {47, "mm:ss.0"},
        {48, "##0.0E+0"},
        {49, "@"},
    };
    if (const auto found = codes.find(id); found != codes.end())
        return found->second;
    if (id == 5 || id == 6 || id == 37 || id == 38 || id == 41 || id == 42)
        return "#,##0;(#,##0)";
    if (id == 7 || id == 8 || id == 39 || id == 40 || id == 43 || id == 44)
        return "#,##0.00;(#,##0.00)";
    const bool isEastAsianDate = (id >= 27 && id <= 36) || (id >= 50 && id <= 58);
    return isEastAsianDate ? "yyyy-mm-dd" : "General";
}

} // namespace weir::files
