#include "ui/pages/simulator/side_charts.h"

#include "ui/charts/time_chart.h"
#include "ui/pages/simulator/history_lines.h"
#include "ui/theme/figures.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"

namespace weir::ui {

using namespace simulation;

SideCharts::SideCharts(const Player &player) : m_player(player)
{
    QGridLayout *grid = makeGrid(this, noMargins, 18, 0);
    for (const QString &name : {tr("Completed a second"), tr("Backlog"), tr("Latency, p95")}) {
        const int column = int(m_charts.size());
        m_charts << new TimeChart(name, column == 2 ? TimeChart::Scale::Seconds
                                                    : TimeChart::Scale::Amount);
        grid->addWidget(makeLabel("caption", name), 0, column);
        grid->addWidget(m_charts.back(), 1, column);
        grid->setColumnStretch(column, 1);
    }
    // One chart a frame, since three would not fit into one.
    connect(&player, &Player::chartsDue, this, [this] { m_nextChart = 0; });
    connect(&player, &Player::framePlayed, this, [this] {
        if (m_nextChart < m_charts.size() && isVisible())
            redraw(m_nextChart++);
    });
}

void SideCharts::showEvent(QShowEvent *)
{
    for (int chart = 0; chart < m_charts.size(); ++chart)
        redraw(chart);
}

void SideCharts::changeEvent(QEvent *)
{
    m_nextChart = 0;
}

void SideCharts::redraw(int chart)
{
    const QList<Lane> sides{Synchronous, EventDriven};
    const LiveRun &run = m_player.run();
    m_charts[chart]->setLines(chart == 0 ? historyLines(run, sides, &Reading::throughput, rateText)
                              : chart == 1
                                  ? backlogLines(run, sides)
                                  : historyLines(run, sides, &Reading::p95Latency, durationText),
                              chartSeconds);
}

} // namespace weir::ui
