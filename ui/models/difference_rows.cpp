#include "ui/models/difference_rows.h"

#include "core/message/bodies/layout.h"
#include "ui/theme/figures.h"

#include <QObject>
#include <span>

namespace weir::ui {
namespace {

constexpr std::size_t maxRows = 1000;

QStringList linesOf(std::string_view bytes)
{
    return qt(bodies::laidOut(bytes, bodies::bestViewOf(bytes), 1 << 20)).split('\n');
}

} // namespace

QList<QStringList> differenceRows(const std::vector<json::Difference> &differences)
{
    QList<QStringList> rows;
    for (const auto &[pointer, before, after] :
         std::span(differences).first(std::min(differences.size(), maxRows)))
        rows.append({pointer.empty() ? QObject::tr("(whole body)") : cellText(pointer.substr(1)),
                     before ? cellText(*before) : QObject::tr("(absent)"),
                     after ? cellText(*after) : QObject::tr("(removed)")});
    return rows;
}

QList<QStringList> differenceRows(std::string_view before, std::string_view after)
{
    const Result<json::Node> first = json::parse(before);
    const Result<json::Node> second = json::parse(after);
    QList<QStringList> rows;
    if (first && second) {
        rows = differenceRows(json::differences(*first, *second));
    } else {
        QStringList old = linesOf(before);
        QStringList current = linesOf(after);
        while (!old.empty() && !current.empty() && old.back() == current.back()) {
            old.pop_back();
            current.pop_back();
        }
        const auto cell = [](const QStringList &lines, qsizetype line) {
            return line < lines.size() ? cellText(lines[line].trimmed().toStdString())
                                       : QObject::tr("(absent)");
        };
        for (qsizetype line = 0; line < std::max(old.size(), current.size()); ++line) {
            if (rows.size() < qsizetype(maxRows) && old.value(line) != current.value(line))
                rows.append(
                    {QObject::tr("line %1").arg(line + 1), cell(old, line), cell(current, line)});
        }
    }
    if (rows.empty() && before != after)
        rows.append({QObject::tr("(white space or order)"), cellText(before), cellText(after)});
    return rows;
}

} // namespace weir::ui
