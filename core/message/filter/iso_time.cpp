#include "core/message/filter/iso_time.h"

#include <QDate>
#include <QRegularExpression>

namespace weir::filter {
namespace {

int numberIn(const QRegularExpressionMatch &match, const char *name, int ifAbsent = 0)
{
    const QString digits = match.captured(name);
    return digits.isEmpty() ? ifAbsent : digits.toInt();
}

QDate dateIn(const QRegularExpressionMatch &match)
{
    const int year = numberIn(match, "year");
    if (const int ordinal = numberIn(match, "ordinal", -1); ordinal >= 0) {
        const QDate date = QDate(year, 1, 1).addDays(ordinal - 1);
        return date.year() == year ? date : QDate();
    }
    if (const int week = numberIn(match, "week", -1); week >= 0) {
        const QDate inFirstWeek(year, 1, 4);
        const QDate date = inFirstWeek.addDays(7 * (week - 1) + numberIn(match, "weekday", 1)
                                               - inFirstWeek.dayOfWeek());
        return date.weekNumber() == week ? date : QDate();
    }
    return {year, numberIn(match, "month", 1), numberIn(match, "day", 1)};
}

} // namespace

// QDateTime knows only the extended calendar form, and reads 2026.12.29 as if it were that.
std::optional<Instant> instantOf(std::string_view text)
{
    using namespace std::chrono;
    static const QRegularExpression form(
        R"(\A(?!\d{6}\z)(?<year>\d{4}))" // Six digits would be taken for YYMMDD.
        R"((?:-?(?:(?<ordinal>\d{3})|W(?<week>\d\d)(?:-?(?<weekday>[1-7]))?)"
        R"(|(?<month>\d\d)(?:-?(?<day>\d\d))?))?)"
        R"((?:[T ](?<hour>\d\d)(?::?(?<minute>[0-5]\d)(?::?(?<second>[0-5]\d|60))?)?)"
        R"((?:[.,](?<fraction>\d+))?)"
        R"((?: ?(?:Z|(?<sign>[-+\x{2212}])(?<zoneHour>[01]\d|2[0-3])(?::?(?<zoneMinute>[0-5]\d))?))?)?\z)",
        QRegularExpression::CaseInsensitiveOption);
    const QRegularExpressionMatch match = form.match(QString::fromUtf8(text).trimmed());
    const QDate date = match.hasMatch() ? dateIn(match) : QDate();
    if (!date.isValid())
        return std::nullopt;

    const seconds lastUnit = numberIn(match, "second", -1) >= 0   ? 1s
                             : numberIn(match, "minute", -1) >= 0 ? 60s
                                                                  : 3600s;
    const double fraction = ("0." + match.captured("fraction") + '0').toDouble();
    const auto timeOfDay = hours(numberIn(match, "hour")) + minutes(numberIn(match, "minute"))
                           + seconds(numberIn(match, "second"))
                           + round<Instant::duration>(fraction * lastUnit);
    if (timeOfDay > 24h)
        return std::nullopt;
    const minutes zone =
        hours(numberIn(match, "zoneHour")) + minutes(numberIn(match, "zoneMinute"));
    return Instant(days(QDate(1970, 1, 1).daysTo(date))) + timeOfDay
           - (match.captured("sign") == "+" ? zone : -zone);
}

} // namespace weir::filter
