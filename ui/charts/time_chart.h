#pragma once

#include "ui/charts/chart_line.h"

#include <QWidget>

class QAreaSeries;
class QCategoryAxis;
class QChart;
class QLineSeries;

namespace weir::ui {

class Legend;

/// Lines over the recent past. Only this class knows Qt Charts.
class TimeChart : public QWidget
{
    Q_OBJECT

public:
    enum class Scale { Amount, Share, Seconds };

    TimeChart(const QString &accessibleName, Scale scale);

    void setLines(const QList<ChartLine> &lines, int spanSeconds);
    /// Shown in place of the legend while no line has a point.
    void setEmptyText(const QString &text);
    qsizetype pointCount() const;

private:
    void setAxes(double top, int spanSeconds);
    void draw(qsizetype slot, const ChartLine &line, const QList<QPointF> &run);

    Scale m_scale;
    QChart *m_chart;
    QCategoryAxis *m_timeAxis;
    QCategoryAxis *m_valueAxis;
    Legend *m_legend;
    /// One of each for every unbroken run, reused between refreshes.
    QList<std::pair<QLineSeries *, QAreaSeries *>> m_series;
    std::tuple<double, int, bool, double> m_axesShown{};
};

} // namespace weir::ui
