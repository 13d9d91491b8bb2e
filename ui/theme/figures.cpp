#include "ui/theme/figures.h"

#include "core/support/escapes.h"
#include "core/support/text.h"

#include <QCoreApplication>
#include <QDateTime>
#include <QRegularExpression>

#include <array>
#include <climits>
#include <cmath>

namespace weir::ui {
namespace {

// For lupdate, which cannot see the nouns where countText is called.
[[maybe_unused]] constexpr std::array countedNouns{
    QT_TRANSLATE_N_NOOP("countText", "%1 byte"),
    QT_TRANSLATE_N_NOOP("countText", "%1 caller"),
    QT_TRANSLATE_N_NOOP("countText", "%1 cause"),
    QT_TRANSLATE_N_NOOP("countText", "%1 change"),
    QT_TRANSLATE_N_NOOP("countText", "%1 consumer"),
    QT_TRANSLATE_N_NOOP("countText", "%1 dead letter"),
    QT_TRANSLATE_N_NOOP("countText", "%1 document"),
    QT_TRANSLATE_N_NOOP("countText", "%1 duplicate"),
    QT_TRANSLATE_N_NOOP("countText", "%1 file"),
    QT_TRANSLATE_N_NOOP("countText", "%1 hit"),
    QT_TRANSLATE_N_NOOP("countText", "%1 hour"),
    QT_TRANSLATE_N_NOOP("countText", "%1 key"),
    QT_TRANSLATE_N_NOOP("countText", "%1 message"),
    QT_TRANSLATE_N_NOOP("countText", "%1 minute"),
    QT_TRANSLATE_N_NOOP("countText", "%1 output"),
    QT_TRANSLATE_N_NOOP("countText", "%1 queue"),
    QT_TRANSLATE_N_NOOP("countText", "%1 record"),
    QT_TRANSLATE_N_NOOP("countText", "%1 row"),
    QT_TRANSLATE_N_NOOP("countText", "%1 stage"),
    QT_TRANSLATE_N_NOOP("countText", "%1 subscription"),
    QT_TRANSLATE_N_NOOP("countText", "%1 worker"),
};

} // namespace

QString qt(std::string_view text)
{
    return QString::fromStdString(withHiddenEscaped(text));
}

QString cellText(std::string_view bytes)
{
    constexpr std::size_t longest = 400;
    return qt(isUtf8(bytes) ? oneLine(bytes, longest)
                            : shortened(toHex(bytes.substr(0, longest)), longest));
}

QString countText(std::optional<std::int64_t> count)
{
    return count ? qt(grouped(*count)) : missingFigure;
}

QString countText(std::int64_t count, const char *noun)
{
    const QByteArray source = QByteArray("%1 ") + noun;
    const QString translated = QCoreApplication::translate(
        "countText", source, nullptr, int(std::min<std::int64_t>(count, INT_MAX)));
    return translated == source ? qt(counted(count, noun)) : translated.arg(countText(count));
}

QString rateText(std::optional<double> perSecond)
{
    if (!perSecond)
        return missingFigure;
    const bool needsDecimal = *perSecond > 0 && *perSecond < 9.95;
    return (needsDecimal ? QString::number(*perSecond, 'f', 1)
                         : countText(std::llround(*perSecond)))
           + "/s";
}

QString withUnitsAttached(QString text)
{
    static const QRegularExpression gap(R"((?<=\d) (?=(?:ms|s)\b))");
    return text.replace(gap, QString(QChar(QChar::Nbsp)));
}

QString durationText(std::optional<double> seconds)
{
    if (!seconds)
        return missingFigure;
    const bool isShort = *seconds < 0.9995;
    const double figure = isShort ? *seconds * 1000 : *seconds;
    return QString::number(figure, 'f', figure < 9.95 ? 1 : 0) + (isShort ? " ms" : " s");
}

QString percentText(std::optional<double> share)
{
    if (!share)
        return missingFigure;
    // Rounding must not claim "all" or "none" when a few messages say otherwise.
    const double percent =
        *share <= 0 || *share >= 1 ? *share * 100 : std::clamp(*share * 100, 0.1, 99.9);
    return QString::number(percent, 'f', 1) + '%';
}

QString briefText(double number)
{
    if (number >= 1e6)
        return QString::number(number / 1e6, 'g', 3) + 'M';
    return number >= 1e3 ? QString::number(number / 1e3, 'g', 3) + 'k'
                         : QString::number(number, 'g', 3);
}

QString clockText(Timestamp time)
{
    return timeText(time, "HH:mm:ss");
}

} // namespace weir::ui
