#include "core/operations/archive/dotnet_text.h"

#include "core/bus/dialect/broker_fields.h"
#include "core/message/typed_text.h"
#include "core/support/text.h"

#include <QDateTime>
#include <QRegularExpression>

#include <map>

namespace weir::archive {
namespace {

QRegularExpressionMatch matchWhole(const char *pattern, std::string_view text)
{
    return QRegularExpression(QRegularExpression::anchoredPattern(pattern),
                              QRegularExpression::CaseInsensitiveOption
                                  | QRegularExpression::UseUnicodePropertiesOption)
        .match(QString::fromUtf8(trimmed(text)));
}

// .NET writes no thousands separators by itself, but a person who fills in a template may.
Result<std::string> withDecimalPoint(std::string_view text)
{
    std::string number(trimmed(text));
    const bool mayBeThousands = matchWhole(R"(-?[1-9]\d{0,2},\d{3})", number).hasMatch();
    std::ranges::replace(number, ',', '.');
    if (!mayBeThousands)
        return number;
    std::string whole = number;
    std::erase(whole, '.');
    return fail(ErrorKind::BadInput, "'{}' is ambiguous. Write {} or {}.", text, number, whole);
}

/// A time without a zone is UTC, as the bus's times are.
Result<QDateTime> timeOf(std::string_view text)
{
    const QRegularExpressionMatch parts = matchWhole(
        R"((\d{1,4})([./-]) ?(\d{1,2})\2 ?(\d{1,4})\.?(?:[T\s]+(\d{1,2})[:.](\d\d)(?:[:.](\d\d)(?:[.,](\d{1,7}))?)?\s*([AP]M)?\s*(Z|[+-]\d\d:\d\d)?)?)",
        text);
    const auto number = [&parts](int group) { return parts.captured(group).toInt(); };
    const QString half = parts.captured(9).toUpper();
    const QDate dayFirst(number(4), number(3), number(1));
    const QDate monthFirst =
        parts.captured(2) == "." ? QDate() : QDate(number(4), number(1), number(3));
    QDate date = dayFirst.isValid() ? dayFirst : monthFirst;
    if (parts.capturedLength(1) == 4)
        date = QDate(number(1), number(3), number(4));
    else if (parts.capturedLength(4) != 4)
        date = {};
    else if (dayFirst.isValid() && monthFirst.isValid() && dayFirst != monthFirst)
        return fail(ErrorKind::BadInput, "'{}' is ambiguous. Write its date as {} or {}.", text,
                    dayFirst.toString(Qt::ISODate).toStdString(),
                    monthFirst.toString(Qt::ISODate).toStdString());

    const QTime time(half.isEmpty() ? number(5) : number(5) % 12 + (half == "PM" ? 12 : 0),
                     number(6), number(7), parts.captured(8).leftJustified(3, '0', true).toInt());
    const QString zone = parts.capturedLength(10) > 0 ? parts.captured(10).toUpper() : "Z";
    QDateTime result = QDateTime::fromString(date.toString(Qt::ISODate) + 'T'
                                                 + time.toString(Qt::ISODateWithMs) + zone,
                                             Qt::ISODateWithMs);
    if (!date.isValid() || !result.isValid())
        return fail(ErrorKind::BadInput, "'{}' is not a time. Write it as 2026-03-01T10:00:00Z.",
                    oneLine(text, 60));
    return result;
}

} // namespace

std::optional<DotNetTicks> dotNetSpanOf(std::string_view text)
{
    using namespace std::chrono;
    const QRegularExpressionMatch parts = matchWhole(
        R"((-?)(?:(\d{1,8})\.)?([01]?\d|2[0-3]):([0-5]\d):([0-5]\d)(?:[.,](\d{1,7}))?)", text);
    const auto number = [&parts](int group) { return parts.captured(group).toLongLong(); };
    const seconds whole =
        days(number(2)) + hours(number(3)) + minutes(number(4)) + seconds(number(5));
    const DotNetTicks fraction(parts.captured(6).leftJustified(7, '0').toLongLong());
    if (!parts.hasMatch() || whole > duration_cast<seconds>(DotNetTicks::max() - fraction))
        return std::nullopt;
    return (whole + fraction) * (parts.capturedLength(1) > 0 ? -1 : 1);
}

Result<Value> fromDotNetText(std::string_view typeName, std::string_view text)
{
    static const std::map<std::string, const char *> sameText = {
        {"string", "string"}, {"char", "string"}, {"boolean", "boolean"}, {"sbyte", "byte"},
        {"byte", "ubyte"},    {"int16", "short"}, {"uint16", "ushort"},   {"int32", "int"},
        {"uint32", "uint"},   {"int64", "long"},  {"uint64", "ulong"},    {"guid", "uuid"},
        {"uri", "uri"}};
    const std::string type = caseFolded(typeName.substr(typeName.rfind('.') + 1));
    if (const auto known = sameText.find(type); known != sameText.end())
        return TypedText{known->second, std::string(text)}.toValue();
    if (type == "double" || type == "single" || type == "decimal") {
        WEIR_ASSIGN(const std::string number, withDecimalPoint(text));
        const char *ours = type == "decimal" ? "decimal128" : type == "single" ? "float" : "double";
        return TypedText{ours, number}.toValue();
    }
    if (type == "datetime" || type == "datetimeoffset") {
        WEIR_ASSIGN(const QDateTime time, timeOf(text));
        const Timestamp instant = fromUnixMs(time.toMSecsSinceEpoch());
        if (type == "datetime")
            return Value::time(instant);
        return TypedText{"datetime-offset", std::to_string(dialect::toTicks(instant))}.toValue();
    }
    if (type != "timespan")
        return fail(ErrorKind::BadInput, "the .NET type '{}' is not one that the bus carries.",
                    oneLine(typeName, 60));
    const std::optional<DotNetTicks> span = dotNetSpanOf(text);
    if (!span)
        return fail(ErrorKind::BadInput, "'{}' is not a span such as 1.02:30:00.",
                    oneLine(text, 60));
    return TypedText{"timespan", std::to_string(span->count())}.toValue();
}

} // namespace weir::archive
