#pragma once

#include "core/simulation/live_run.h"
#include "ui/charts/chart_line.h"

namespace weir::ui {

constexpr int chartSeconds = 60;

using Measure = std::function<std::optional<double>(const simulation::Reading &)>;
using MeasureText = std::function<QString(std::optional<double>)>;

/// The same for a lane in every chart.
QColor colorOf(simulation::Lane lane);

/// One figure of some lanes over the last minute of simulated time.
QList<ChartLine> historyLines(const simulation::LiveRun &run, const QList<simulation::Lane> &lanes,
                              const Measure &measure, const MeasureText &text);
QList<ChartLine> backlogLines(const simulation::LiveRun &run, const QList<simulation::Lane> &lanes);

} // namespace weir::ui
