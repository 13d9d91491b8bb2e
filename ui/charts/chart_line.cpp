#include "ui/charts/chart_line.h"

#include <algorithm>
#include <cmath>

namespace weir::ui {

QList<QList<QPointF>> runsOf(const QList<QPointF> &points, double bucketWidth)
{
    QList<QList<QPointF>> runs;
    const auto isGap = [](const QPointF &point) { return std::isnan(point.y()); };
    for (auto start = std::ranges::find_if_not(points, isGap); start != points.end();) {
        const auto runEnd = std::find_if(start, points.end(), isGap);
        QList<QPointF> &run = runs.emplace_back();
        while (start != runEnd) {
            const double limit = start->x() + bucketWidth;
            const auto end = std::find_if(
                start + 1, runEnd, [limit](const QPointF &point) { return point.x() >= limit; });
            const auto [lowest, highest] = std::ranges::minmax_element(start, end, {}, &QPointF::y);
            run << *std::min(lowest, highest);
            if (lowest != highest)
                run << *std::max(lowest, highest);
            start = end;
        }
        if (run.size() == 1) // A lone point would not be drawn.
            run.prepend(run.front() - QPointF(2 * bucketWidth, 0));
        start = std::find_if_not(runEnd, points.end(), isGap);
    }
    return runs;
}

double axisTop(double highest)
{
    const double decade = std::pow(10, std::floor(std::log10(std::max(highest, 10.0))));
    for (const double step : {1.0, 1.6, 2.0, 3.0, 4.0, 6.0, 8.0}) {
        if (step * decade >= highest)
            return step * decade;
    }
    return 10 * decade;
}

} // namespace weir::ui
