#include "ui/pages/overview/overview_charts.h"

#include "ui/charts/time_chart.h"
#include "ui/theme/figures.h"
#include "ui/theme/theme.h"
#include "ui/widgets/card.h"

#include <QComboBox>
#include <QHBoxLayout>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace weir::ui {
namespace {

using Sample = metrics::Timeline::Sample;

constexpr std::size_t maxProcessLines = 3;

std::optional<double> latestOf(const QList<QPointF> &points)
{
    return points.empty() || std::isnan(points.back().y()) ? std::nullopt
                                                           : std::optional(points.back().y());
}

QComboBox *makeChoice(const QString &accessibleName)
{
    auto *choice = new QComboBox;
    choice->setAccessibleName(accessibleName);
    choice->setProperty("role", "quiet");
    choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    choice->setMinimumContentsLength(8);
    return choice;
}

} // namespace

OverviewCharts::OverviewCharts(const Console &console)
    : m_console(console), m_throughput(new TimeChart(tr("Throughput"), TimeChart::Scale::Amount)),
      m_duplicates(new TimeChart(tr("Duplicate rate"), TimeChart::Scale::Share)),
      m_backlog(new TimeChart(tr("Backlog"), TimeChart::Scale::Amount)),
      m_span(makeChoice(tr("Time span of the charts"))),
      m_process(makeChoice(tr("Processes shown")))
{
    m_span->addItem(tr("Last minute"), 60);
    m_span->addItem(tr("Last 10 min"), 600);
    m_span->addItem(tr("Last hour"), 3600);
    m_span->setToolTip(m_span->accessibleName());
    m_process->addItem(tr("Busiest"));
    m_duplicates->setEmptyText(tr("No message was judged in this time."));
    m_backlog->setEmptyText(tr("No counts from the bus yet."));

    auto *row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->setSpacing(12);
    const auto add = [this, row](const QString &heading, TimeChart *chart, QComboBox *choice) {
        auto *card = new Card(heading);
        card->addContent(chart);
        row->addWidget(card, 1);
        if (!choice)
            return;
        card->addAside(choice);
        connect(choice, &QComboBox::currentIndexChanged, this, &OverviewCharts::refresh);
    };
    add(tr("Messages a second"), m_throughput, nullptr);
    add(tr("Duplicate rate"), m_duplicates, m_process);
    add(tr("Backlog"), m_backlog, m_span);
}

// Each engine has met the processes in an order of its own.
void OverviewCharts::listProcesses()
{
    const std::vector<metrics::Timeline::Process> &processes = timeline().processes();
    const QSignalBlocker blocker(m_process);
    int item = 1;
    while (item < m_process->count() && item <= std::ssize(processes)
           && m_process->itemText(item) == cellText(processes[item - 1].name))
        ++item;
    if (m_process->currentIndex() >= item)
        m_process->setCurrentIndex(0);
    while (m_process->count() > item)
        m_process->removeItem(item);
    for (; item <= std::ssize(processes); ++item)
        m_process->addItem(cellText(processes[item - 1].name));
    m_process->setVisible(processes.size() > maxProcessLines);
}

void OverviewCharts::refresh()
{
    listProcesses();
    m_throughput->setEmptyText(m_console.remoteEngines().empty()
                                   ? tr("Start the engine to see its rate.")
                                   : tr("No engine has reported a rate in this time."));
    m_throughput->setLines(throughputLines(), spanSeconds());
    m_duplicates->setLines(duplicateLines(), spanSeconds());
    m_backlog->setLines(backlogLines(), spanSeconds());
}

// Unless it is a level, each point takes in the sample before it too. Half a second alone would
// mostly show how the batches happened to fall.
QList<QPointF> OverviewCharts::pointsOf(const Measure &measure, bool isLevel) const
{
    const std::deque<Sample> &samples = timeline().samples();
    const Timestamp end = samples.back().time;
    QList<QPointF> points;
    Ratio before;
    for (auto sample = std::ranges::lower_bound(samples, end - std::chrono::seconds(spanSeconds()),
                                                {}, &Sample::time);
         sample != samples.end(); ++sample) {
        const Ratio ratio = measure(*sample);
        const auto [part, whole] =
            std::exchange(before, isLevel ? Ratio() : ratio).value_or(std::pair(0, 0));
        const bool isKnown = ratio && ratio->second + whole > 0;
        points.emplace_back(toSeconds(sample->time - end),
                            isKnown ? (ratio->first + part) / (ratio->second + whole) : NAN);
    }
    return points;
}

QList<ChartLine> OverviewCharts::throughputLines() const
{
    using Handled = const metrics::ConsumerTally &;
    using Judged = const metrics::Tally &;
    QList<ChartLine> lines;
    const auto add = [&](const QString &name, Ink ink, Qt::PenStyle style, auto count) {
        // Lines for trouble appear once there has been some.
        if (style != Qt::SolidLine && count(timeline().total(), timeline().totalHandled()) == 0)
            return;
        const QList<QPointF> points = pointsOf([count](const Sample &sample) {
            return sample.judged ? Ratio({count(*sample.judged, sample.handled), sample.seconds})
                                 : std::nullopt;
        });
        lines << ChartLine{name,  rateText(latestOf(points)), color(ink),
                           style, style == Qt::SolidLine,     points};
    };
    add(tr("Received"), Ink::Received, Qt::SolidLine,
        [](Judged judged, Handled handled) { return judged.received() + handled.settled(); });
    if (!m_console.project().consumers.empty())
        add(tr("Handled"), Ink::Completed, Qt::SolidLine,
            [](Judged, Handled handled) { return handled.completed; });
    else
        add(tr("Changes"), Ink::Completed, Qt::SolidLine,
            [](Judged judged, Handled) { return judged.forwarded(); });
    add(tr("Dead"), Ink::DeadLettered, Qt::DotLine, [](Judged judged, Handled handled) {
        return judged[dedupe::Verdict::DeadLettered] + handled.deadLettered;
    });
    add(tr("Retried"), Ink::Retried, Qt::DashLine,
        [](Judged, Handled handled) { return handled.retried; });
    return lines;
}

QList<ChartLine> OverviewCharts::duplicateLines() const
{
    constexpr std::array styles = {Qt::DashLine, Qt::DotLine, Qt::DashDotLine};
    QList<ChartLine> lines;
    const auto add = [&](const QString &name, const QColor &lineColor, Qt::PenStyle style,
                         const Measure &measure) {
        const QList<QPointF> points = pointsOf(measure);
        const auto known = std::find_if(points.rbegin(), points.rend(), [](const QPointF &point) {
            return !std::isnan(point.y());
        });
        lines << ChartLine{
            name,      known == points.rend() ? missingFigure : percentText(known->y()),
            lineColor, style,
            false,     points};
    };
    add(tr("Overall"), color(Ink::Text), Qt::SolidLine,
        [](const Sample &sample) { return Ratio(sample.compared()); });
    for (const std::size_t index : shownProcesses())
        add(cellText(timeline().processes()[index].name), categoryColor(index),
            styles[lines.size() - 1], [index](const Sample &sample) {
                return index < sample.byProcess.size() ? Ratio(sample.byProcess[index])
                                                       : Ratio({0, 0});
            });
    return lines;
}

QList<ChartLine> OverviewCharts::backlogLines() const
{
    const auto depth = [](const Sample &sample) {
        return sample.backlog ? Ratio({*sample.backlog, 1}) : std::nullopt;
    };
    const QList<QPointF> points = pointsOf(depth, true);
    return {{tr("Waiting"), countText(timeline().samples().back().backlog), color(Ink::Muted),
             Qt::SolidLine, true, points}};
}

std::vector<std::size_t> OverviewCharts::shownProcesses() const
{
    if (m_process->currentIndex() > 0)
        return {std::size_t(m_process->currentIndex() - 1)};
    std::vector<std::size_t> indexes(timeline().processes().size());
    std::iota(indexes.begin(), indexes.end(), 0);
    std::ranges::stable_sort(indexes, std::greater(), [this](std::size_t index) {
        return timeline().processes()[index].total.received();
    });
    indexes.resize(std::min(indexes.size(), maxProcessLines));
    std::ranges::sort(indexes);
    return indexes;
}

int OverviewCharts::spanSeconds() const
{
    return m_span->currentData().toInt();
}

} // namespace weir::ui
