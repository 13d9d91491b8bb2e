#include "ui/charts/time_chart.h"

#include "ui/theme/figures.h"
#include "ui/theme/theme.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/painting.h"

#include <QAreaSeries>
#include <QCategoryAxis>
#include <QChartView>
#include <QGraphicsLayout>
#include <QLineSeries>

#include <cmath>

namespace weir::ui {
namespace {

// Each run costs a series, so a line that is mostly gaps shows only its latest runs.
constexpr qsizetype maxRunsPerLine = 40;

void relabel(QCategoryAxis *axis, double textScale, const QList<std::pair<QString, double>> &labels)
{
    for (const QString &label : axis->categoriesLabels())
        axis->remove(label);
    axis->setRange(labels.front().second, labels.back().second);
    axis->setStartValue(labels.front().second - 1);
    for (const auto &[label, value] : labels)
        axis->append(label, value);

    QFont font;
    font.setPixelSize(qRound(11 * textScale));
    axis->setLabelsFont(font);
    axis->setLabelsColor(color(Ink::Muted));
    axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
    axis->setTruncateLabels(false);
    axis->setGridLineColor(color(Ink::Grid));
    axis->setLineVisible(false);
}

QString agoText(int seconds)
{
    return seconds < 120 ? TimeChart::tr("−%1 s").arg(seconds)
                         : TimeChart::tr("−%1 min").arg(seconds / 60.0);
}

/// Keeps the plot in the same place whatever its labels, so that charts side by side line up.
class PlotView : public QChartView
{
public:
    using QChartView::QChartView;

    QSize sizeHint() const override { return {240, 120}; }

protected:
    void resizeEvent(QResizeEvent *event) override
    {
        QChartView::resizeEvent(event);
        placePlot();
    }

    void changeEvent(QEvent *event) override
    {
        QChartView::changeEvent(event);
        if (event->type() == QEvent::FontChange)
            placePlot();
    }

private:
    void placePlot()
    {
        chart()->setPlotArea(QRectF(viewport()->rect())
                             - QMarginsF(40, 8, 14, 24) * textScaleOf(font()));
        // Only the lines follow that by themselves.
        chart()->layout()->setGeometry(chart()->geometry());
    }
};

} // namespace

/// Each line's stroke, name and latest value, in up to two rows.
class Legend : public QWidget
{
public:
    Legend() { setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed); }

    void setLines(const QList<ChartLine> &lines)
    {
        m_lines = lines;
        update();
    }

    void setEmptyText(const QString &text)
    {
        m_emptyText = text;
        update();
    }

    QSize sizeHint() const override { return {0, rows * qRound(18 * textScaleOf(font()))}; }

protected:
    void paintEvent(QPaintEvent *) override
    {
        QPainter painter(this);
        const int pixels = qRound(12 * textScaleOf(font()));
        const int rowHeight = height() / rows;
        const TextStyle quiet{.ink = Ink::Muted, .pixels = pixels};
        if (m_lines.empty())
            paintText(painter, rect(), m_emptyText, {Ink::Muted, pixels, false, Qt::AlignHCenter});

        const int columns = std::max<int>(2, (m_lines.size() + rows - 1) / rows);
        const int gap = 16;
        // In a wide cell a value would seem to belong to the next line.
        const int cellWidth = std::min((width() + gap) / columns, 16 * pixels);
        for (int i = 0; i < m_lines.size(); ++i) {
            const ChartLine &line = m_lines[i];
            const QRect cell(i % columns * cellWidth, i / columns * rowHeight, cellWidth - gap,
                             rowHeight);
            painter.setPen(QPen(line.color, 2, line.style, Qt::FlatCap));
            painter.drawLine(cell.left(), cell.center().y() + 1, cell.left() + 14,
                             cell.center().y() + 1);
            const int taken =
                paintText(painter, cell, line.latest, {Ink::Text, pixels, false, Qt::AlignRight});
            paintText(painter, cell.adjusted(20, 0, -taken - 4, 0), line.name, quiet);
        }
    }

private:
    static constexpr int rows = 2;

    QList<ChartLine> m_lines;
    QString m_emptyText;
};

TimeChart::TimeChart(const QString &accessibleName, Scale scale)
    : m_scale(scale), m_chart(new QChart), m_timeAxis(new QCategoryAxis),
      m_valueAxis(new QCategoryAxis), m_legend(new Legend)
{
    setAccessibleName(accessibleName);
    m_chart->legend()->hide();
    m_chart->setBackgroundVisible(false);
    m_chart->setMargins({});
    m_chart->layout()->setContentsMargins(0, 0, 0, 0);
    m_chart->addAxis(m_timeAxis, Qt::AlignBottom);
    m_chart->addAxis(m_valueAxis, Qt::AlignLeft);
    m_timeAxis->setGridLineVisible(false);

    auto *view = new PlotView(m_chart);
    view->setRenderHint(QPainter::Antialiasing);
    view->setFrameShape(QFrame::NoFrame);
    view->setStyleSheet("background: transparent");
    view->setFocusPolicy(Qt::NoFocus);
    view->setAcceptDrops(false);
    view->setMinimumHeight(100);
    setLayout(makeColumn({{view, 1}, m_legend}, {.margins = noMargins, .spacing = 2}));
}

void TimeChart::setLines(const QList<ChartLine> &lines, int spanSeconds)
{
    double highest = 0;
    for (const ChartLine &line : lines) {
        for (const QPointF &point : line.points)
            highest = std::fmax(highest, point.y());
    }
    const double top = m_scale == Scale::Share     ? 1
                       : m_scale == Scale::Seconds ? axisTop(1000 * highest) / 1000
                                                   : axisTop(highest);

    qsizetype slot = 0;
    for (const ChartLine &line : lines) {
        const QList<QList<QPointF>> runs =
            runsOf(line.points, 2.0 * spanSeconds / std::max(width(), 100));
        for (QList<QPointF> run : runs.last(std::min(runs.size(), maxRunsPerLine))) {
            for (QPointF &point : run) // On the plot's edge, half of the stroke would be cut off.
                point.setY(std::clamp(point.y(), 0.008 * top, 0.992 * top));
            draw(slot++, line, run);
        }
    }
    m_legend->setLines(slot > 0 ? lines : QList<ChartLine>());
    while (m_series.size() > slot) {
        const auto [stroke, area] = m_series.takeLast();
        m_chart->removeSeries(stroke);
        m_chart->removeSeries(area);
        delete stroke;
        delete area;
    }
    setAxes(top, spanSeconds);
}

void TimeChart::setEmptyText(const QString &text)
{
    m_legend->setEmptyText(text);
}

qsizetype TimeChart::pointCount() const
{
    qsizetype count = 0;
    for (const auto &entry : m_series)
        count += entry.first->count();
    return count;
}

void TimeChart::setAxes(double top, int spanSeconds)
{
    const double textScale = textScaleOf(font());
    if (const std::tuple wanted(top, spanSeconds, isDark(), textScale);
        std::exchange(m_axesShown, wanted) == wanted)
        return;
    const auto label = [this](double value) {
        if (m_scale == Scale::Seconds)
            return std::pair(value == 0    ? "0"
                             : value < 0.1 ? briefText(1000 * value) + " ms"
                                           : briefText(value) + " s",
                             value);
        return std::pair(
            m_scale == Scale::Share ? QString::number(value * 100) + '%' : briefText(value), value);
    };
    relabel(m_valueAxis, textScale, {label(0), label(top / 2), label(top)});
    relabel(m_timeAxis, textScale,
            {{agoText(spanSeconds), -spanSeconds},
             {agoText(spanSeconds / 2), -spanSeconds / 2},
             {tr("now"), 0}});
}

void TimeChart::draw(qsizetype slot, const ChartLine &line, const QList<QPointF> &run)
{
    if (slot == m_series.size()) {
        auto *area = new QAreaSeries;
        area->setUpperSeries(new QLineSeries(area));
        const auto &added = m_series.emplace_back(new QLineSeries, area);
        for (QAbstractSeries *series :
             std::initializer_list<QAbstractSeries *>{area, added.first}) {
            m_chart->addSeries(series);
            series->attachAxis(m_timeAxis);
            series->attachAxis(m_valueAxis);
        }
    }
    const auto &[stroke, area] = m_series[slot];
    stroke->setPen(QPen(line.color, line.style == Qt::SolidLine ? 2 : 1.4, line.style, Qt::FlatCap,
                        Qt::RoundJoin));
    stroke->replace(run);

    QColor wash = line.color;
    wash.setAlphaF(0.13F);
    area->setPen(QPen(Qt::NoPen));
    area->setBrush(wash);
    area->setVisible(line.isFilled);
    if (line.isFilled)
        area->upperSeries()->replace(run);
}

} // namespace weir::ui
