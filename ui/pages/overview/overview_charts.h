#pragma once

#include "ui/charts/chart_line.h"
#include "ui/live/console.h"

#include <QWidget>

class QComboBox;

namespace weir::ui {

class TimeChart;

/// Throughput, duplicate rate and backlog, on one time axis.
class OverviewCharts : public QWidget
{
    Q_OBJECT

public:
    explicit OverviewCharts(const Console &console);

    void refresh();

private:
    /// A part and the whole that it is a part of; empty is a gap.
    using Ratio = std::optional<std::pair<double, double>>;
    using Measure = std::function<Ratio(const metrics::Timeline::Sample &)>;

    QList<QPointF> pointsOf(const Measure &measure, bool isLevel = false) const;
    QList<ChartLine> throughputLines() const;
    QList<ChartLine> duplicateLines() const;
    QList<ChartLine> backlogLines() const;
    std::vector<std::size_t> shownProcesses() const;
    int spanSeconds() const;
    const metrics::Timeline &timeline() const { return m_console.shownTimeline(); }
    void listProcesses();

    const Console &m_console;
    TimeChart *m_throughput;
    TimeChart *m_duplicates;
    TimeChart *m_backlog;
    QComboBox *m_span;
    QComboBox *m_process;
};

} // namespace weir::ui
