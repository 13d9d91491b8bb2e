#include "ui/pages/simulator/history_lines.h"

#include "ui/theme/figures.h"
#include "ui/theme/theme.h"

namespace weir::ui {

using namespace simulation;

QColor colorOf(Lane lane)
{
    constexpr std::array<std::size_t, LaneCount> categories{1, 0, 2, 4, 3};
    return categoryColor(categories.at(lane));
}

QList<ChartLine> historyLines(const LiveRun &run, const QList<Lane> &lanes, const Measure &measure,
                              const MeasureText &text)
{
    const std::deque<LiveRun::Sample> &samples = run.samples();
    const auto shown = std::min<std::ptrdiff_t>(
        std::ssize(samples), std::ptrdiff_t(chartSeconds / LiveRun::sampleSeconds) + 1);
    QList<ChartLine> lines;
    for (const Lane lane : lanes) {
        ChartLine line{laneNames[lane], text(measure(samples.back().lanes[lane])), colorOf(lane)};
        for (auto sample = samples.end() - shown; sample != samples.end(); ++sample)
            line.points << QPointF(sample->time - samples.back().time,
                                   measure(sample->lanes[lane]).value_or(qQNaN()));
        lines << line;
    }
    return lines;
}

QList<ChartLine> backlogLines(const LiveRun &run, const QList<Lane> &lanes)
{
    return historyLines(
        run, lanes, [](const Reading &reading) { return double(reading.backlog); },
        [](std::optional<double> count) { return countText(std::int64_t(count.value_or(0))); });
}

} // namespace weir::ui
