#pragma once

#include "core/support/local_time.h"
#include "core/support/result.h"

#include <QString>

#include <optional>

// How numbers, times and the core's text look in the window.
namespace weir::ui {

/// Stands where a figure is not known, since a zero would be a claim.
inline const QString missingFigure = QStringLiteral("–");

/// For showing: hidden characters are escaped. Text that goes back to the core must not come this
/// way.
QString qt(std::string_view text);
/// Users' text as one line of bounded length; bytes that are not UTF-8 as hex.
QString cellText(std::string_view bytes);

/// Empty if all went well.
template<typename T>
QString problemText(const Result<T> &result)
{
    return result ? QString() : qt(result.error().message);
}

QString countText(std::optional<std::int64_t> count);
/// "1 key", "2,000 keys". To be translated, a noun must be in the list in figures.cpp.
QString countText(std::int64_t count, const char *noun);
/// "8.5/s", "1,240/s"
QString rateText(std::optional<double> perSecond);
/// "0.4 ms", "12 ms", "3.1 s"
QString durationText(std::optional<double> seconds);
/// From a share between 0 and 1.
QString percentText(std::optional<double> share);
/// "1.5k", for axes.
QString briefText(double number);

/// For a text that wraps: no line then ends between a number and its unit.
QString withUnitsAttached(QString text);

/// Local time of day, for a column whose heading has `zoneName`.
QString clockText(Timestamp time);

} // namespace weir::ui
