#include "core/support/files/cell_format.h"

#include "core/support/text.h"

#include <QDate>
#include <QLocale>
#include <fmt/core.h>

#include <cmath>
#include <span>

namespace weir::files {
namespace {

using FormatTokens = std::span<const FormatToken>;

/// The 15 digits that a spreadsheet keeps. Rounding these, and not the double, shows 1.005 as 1.01.
struct CellDigits
{
    std::string digits;
    int point = 0; ///< How many digits come before it.

    explicit CellDigits(double magnitude)
    {
        const std::string text = fmt::format("{:.14e}", magnitude);
        digits = text[0] + text.substr(2, 14);
        point = std::stoi(text.substr(17)) + 1;
    }

    /// The whole part without leading zeros, and the fraction.
    std::pair<std::string, std::string> rounded(int places) const
    {
        const int zeros = 1 + std::max(0, -point); // The first takes a carry.
        std::string all = std::string(zeros, '0') + digits;
        const std::size_t wholeSize = zeros + point;
        all.resize(wholeSize + places + 1, '0');
        bool carry = all.back() >= '5';
        all.pop_back();
        for (auto digit = all.rbegin(); carry; ++digit) {
            carry = *digit == '9';
            *digit = carry ? '0' : char(*digit + 1);
        }
        const std::size_t first = std::min(all.find_first_not_of('0'), wholeSize);
        return {all.substr(first, wholeSize - first), all.substr(wholeSize)};
    }
};

/// Unlike a narrow column, it keeps every digit, so that two long keys never become one.
std::string generalNumber(double magnitude)
{
    if (magnitude >= 1e21 || (magnitude < 1e-15 && magnitude != 0))
        return fmt::format("{:.15G}", magnitude);
    if (magnitude == std::floor(magnitude) && magnitude <= 0x1p53) // Beyond, digits are made up.
        return fmt::format("{:.0f}", magnitude);
    const CellDigits number(magnitude);
    auto [whole, fraction] = number.rounded(std::max(0, 15 - number.point));
    fraction.erase(fraction.find_last_not_of('0') + 1);
    return (whole.empty() ? "0" : whole) + (fraction.empty() ? "" : ".") + fraction;
}

int countOfKind(FormatTokens tokens, FormatToken::Kind kind)
{
    return int(std::count_if(tokens.begin(), tokens.end(),
                             [&](const FormatToken &token) { return token.kind == kind; }));
}

/// The tokens before the first of the kind, and the rest.
std::pair<FormatTokens, FormatTokens> splitAtKind(FormatTokens tokens, FormatToken::Kind kind)
{
    const auto found = std::find_if(tokens.begin(), tokens.end(),
                                    [&](const FormatToken &token) { return token.kind == kind; });
    return {{tokens.begin(), found}, {found, tokens.end()}};
}

/// Fills the places from the right. The leftmost takes all digits that remain.
std::string shownWhole(FormatTokens tokens, std::string digits)
{
    int places = countOfKind(tokens, FormatToken::Digit);
    int written = 0;
    bool hasGroups = false;
    std::string text;
    for (std::size_t i = 1; i + 1 < tokens.size(); ++i)
        hasGroups |= tokens[i].kind == FormatToken::Comma
                     && tokens[i + 1].kind == FormatToken::Digit
                     && tokens[i - 1].kind == FormatToken::Digit;
    const auto prepend = [&](char digit) {
        if (hasGroups && written > 0 && written % 3 == 0)
            text.insert(0, 1, ',');
        text.insert(0, 1, digit);
        ++written;
    };
    for (std::size_t place = tokens.size(); place-- > 0;) {
        const FormatToken &token = tokens[place];
        if (token.kind == FormatToken::Digit) {
            if (digits.empty() && token.text == "0")
                prepend('0');
            const std::size_t keep = --places == 0 || digits.empty() ? 0 : digits.size() - 1;
            for (; digits.size() > keep; digits.pop_back())
                prepend(digits.back());
        } else if (token.kind != FormatToken::Comma) {
            text.insert(0, token.text);
        }
    }
    return text + digits; // Some remain if there was no place, as in ".00".
}

std::string shownFraction(FormatTokens tokens, const std::string &digits)
{
    const std::size_t significant = digits.find_last_not_of('0') + 1;
    std::size_t place = 0;
    std::string text;
    for (const FormatToken &token : tokens) {
        if (token.kind == FormatToken::Digit) {
            if (place < significant || token.text == "0")
                text += digits[place];
            ++place;
        } else if (token.kind != FormatToken::Comma) {
            text += token.text;
        }
    }
    return text;
}

/// Each comma after the last digit divides by a thousand.
int scalingCommas(FormatTokens tokens)
{
    int commas = 0;
    for (const FormatToken &token : tokens)
        commas = token.kind == FormatToken::Digit ? 0 : commas + (token.kind == FormatToken::Comma);
    return commas;
}

std::string shownNumber(FormatTokens tokens, double magnitude, bool withSign)
{
    const auto [mantissa, exponent] = splitAtKind(tokens, FormatToken::Exponent);
    const auto [wholePart, fractionPart] = splitAtKind(mantissa, FormatToken::Point);
    const int places = countOfKind(fractionPart, FormatToken::Digit);
    CellDigits number(magnitude);
    number.point += 2 * countOfKind(tokens, FormatToken::Percent) - 3 * scalingCommas(mantissa);
    std::string power;
    if (!exponent.empty()) {
        const int step = std::max(1, countOfKind(wholePart, FormatToken::Digit));
        int shift = int(std::floor(double(number.point - 1) / step)) * step;
        number.point -= shift;
        if (std::ssize(number.rounded(places).first) > step) { // 9.999 became 10.00.
            number.point -= step;
            shift += step;
        }
        const std::string &mark = exponent[0].text;
        power = (shift < 0 ? mark.substr(0, 1) + '-' : mark.substr(0, mark[1] == '+' ? 2 : 1))
                + shownWhole(exponent.subspan(1), std::to_string(std::abs(shift)));
    }
    const auto [whole, fraction] = number.rounded(places);
    const bool isZero = whole.empty() && fraction.find_first_not_of('0') == std::string::npos;
    const std::string text =
        shownWhole(wholePart, whole) + shownFraction(fractionPart, fraction) + power;
    return (withSign && !isZero ? "-" : "") + std::string(trimmed(text));
}

struct CellTime
{
    QDate date;
    std::int64_t seconds = 0; ///< Since the start of the day.
    std::int64_t elapsed = 0; ///< Seconds since day 0.
    bool hasHalfDays = false;
};

std::string shownTimeToken(const FormatToken &token, const CellTime &time)
{
    const std::size_t size = token.text.size();
    const auto padded = [&](std::int64_t n) { return fmt::format("{:0{}}", n, size > 1 ? 2 : 1); };
    const auto named = [&](char letter) {
        return QLocale::c().toString(time.date, QString(size == 3 ? 3 : 4, letter)).toStdString();
    };
    const std::int64_t hour = time.seconds / 3600;
    switch (token.kind) {
    case FormatToken::Year:
        return size > 2 ? fmt::format("{:04}", time.date.year())
                        : fmt::format("{:02}", time.date.year() % 100);
    case FormatToken::Month:
        return size <= 2 ? padded(time.date.month()) : named('M').substr(0, size == 5 ? 1 : 9);
    case FormatToken::Day:
        return size <= 2 ? padded(time.date.day()) : named('d');
    case FormatToken::Hour:
        return padded(time.hasHalfDays ? (hour + 11) % 12 + 1 : hour);
    case FormatToken::Minute:
        return padded(time.seconds / 60 % 60);
    case FormatToken::Second:
        return padded(time.seconds % 60);
    case FormatToken::Elapsed:
        return padded(time.elapsed / (token.text[0] == 'h' ? 3600 : token.text[0] == 'm' ? 60 : 1));
    case FormatToken::HalfDay:
        if (size == 3)
            return token.text.substr(hour < 12 ? 0 : 2, 1);
        return hour < 12 ? "AM" : "PM";
    default:
        return token.text;
    }
}

std::string shownTime(const FormatSection &section, double days, bool from1904)
{
    constexpr std::int64_t daySeconds = 86'400;
    const int places = std::min(3, countOfKind(section.tokens, FormatToken::Digit));
    const std::int64_t perSecond = std::llround(std::pow(10, places));
    const std::int64_t ticks = std::llround(days * daySeconds * double(perSecond));
    const auto day = std::int64_t(std::floor(double(ticks) / double(perSecond * daySeconds)));
    const std::int64_t ticksOfDay = ticks - day * daySeconds * perSecond;
    // Excel counts a 29 February 1900, which there never was.
    const QDate dayZero =
        from1904 ? QDate(1904, 1, 1) : QDate(1899, 12, day > 0 && day < 60 ? 31 : 30);
    const CellTime time{dayZero.addDays(day), ticksOfDay / perSecond, ticks / perSecond,
                        section.has(FormatToken::HalfDay)};
    const std::string fraction = fmt::format("{:0{}}", ticksOfDay % perSecond, std::max(1, places));
    std::string text;
    int place = 0;
    for (const FormatToken &token : section.tokens) {
        if (token.kind == FormatToken::Digit && place < places)
            text += fraction[place++];
        else
            text += shownTimeToken(token, time);
    }
    return text;
}

bool meetsCondition(const FormatSection &section, double number)
{
    const char sign = number < section.limit ? '<' : number > section.limit ? '>' : '=';
    return section.comparison.find(sign) != std::string::npos;
}

/// The section for the number, and whether that shows the sign in its own way.
std::pair<const FormatSection *, bool> sectionFor(std::span<const FormatSection> sections,
                                                  double number)
{
    if (sections.size() > 1 && sections.back().has(FormatToken::Text))
        sections = sections.first(sections.size() - 1);
    if (sections[0].comparison.empty()) {
        const std::size_t wanted = number < 0 ? 1 : number == 0 ? 2 : 0;
        const std::size_t index = wanted < sections.size() ? wanted : 0;
        return {&sections[index], index == 1};
    }
    for (const FormatSection &section : sections) {
        if (section.comparison.empty() || meetsCondition(section, number))
            return {&section, section.comparison.starts_with('<') && section.limit <= 0};
    }
    return {nullptr, false};
}

} // namespace

std::string CellFormat::shown(double number, bool from1904) const
{
    constexpr double firstDay = -693'593; // The years 1 to 9999.
    constexpr double lastDay = 2'958'466;
    const auto [section, showsSign] = sectionFor(m_sections, number);
    const double magnitude = std::abs(number);
    const auto plain = [&] { return (number < 0 ? "-" : "") + generalNumber(magnitude); };
    if (!section)
        return plain();
    const std::string sign = number < 0 && !showsSign ? "-" : "";
    if (section->isTime()) {
        if (number < firstDay || number >= lastDay)
            return plain();
        const bool isDate = section->has(FormatToken::Year) || section->has(FormatToken::Day);
        return isDate ? shownTime(*section, number, from1904)
                      : sign + shownTime(*section, magnitude, from1904);
    }
    if (section->has(FormatToken::Slash) && section->has(FormatToken::Digit)
        && std::any_of(section->tokens.begin(), section->tokens.end(),
                       [](const FormatToken &token) { return token.text == "?"; }))
        return plain(); // A fraction, such as # ?/?
    if (section->has(FormatToken::Digit))
        return shownNumber(section->tokens, magnitude, !sign.empty());
    std::string text;
    for (const FormatToken &token : section->tokens) {
        const bool isValue = token.kind == FormatToken::General || token.kind == FormatToken::Text;
        text += isValue ? generalNumber(magnitude) : token.text;
    }
    return sign + std::string(trimmed(text));
}

} // namespace weir::files
