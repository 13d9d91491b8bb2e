#include "ui/pages/simulator/lane_card.h"

#include "ui/pages/simulator/lane_view.h"
#include "ui/theme/figures.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"

namespace weir::ui {

using namespace simulation;

LaneCard::LaneCard(const Player &player, Lane lane)
    : Card(laneNames[lane]), m_player(player), m_lane(lane), m_view(new LaneView(player, lane))
{
    addAside(makeLabel("muted", lane == Synchronous ? tr("The caller waits, and a failure is lost")
                                                    : tr("The caller is answered at once")));
    addContent(m_view);
    auto *figures = new QWidget;
    QGridLayout *grid = makeGrid(figures, noMargins, 0, 0);
    for (const QString &name : {tr("Throughput"), tr("Backlog"), tr("Caller waits"),
                                tr("Latency p50"), tr("p95"), tr("p99"), tr("Utilisation")}) {
        const int column = int(m_figures.size());
        m_figures << makeShrinkingLabel("heading");
        m_figures.back()->setAccessibleName(QString("%1: %2").arg(laneNames[lane], name));
        grid->addWidget(makeShrinkingLabel("caption", name), 0, column);
        grid->addWidget(m_figures.back(), 1, column);
        grid->setColumnStretch(column, std::max(9, int(name.size()) + 2));
    }
    figures->setToolTip(tr("Over the last %1 simulated seconds").arg(LiveRun::windowSeconds));
    addContent(figures, 0);
    connect(&player, &Player::figuresDue, this, &LaneCard::showFigures);
}

void LaneCard::showFigures()
{
    const Reading reading = m_player.run().read(m_lane);
    const QStringList texts{rateText(reading.throughput),
                            reading.backlog < 100'000 ? countText(reading.backlog)
                                                      : briefText(double(reading.backlog)),
                            reading.callerWait == 0 ? tr("none") : durationText(reading.callerWait),
                            durationText(reading.medianLatency),
                            durationText(reading.p95Latency),
                            durationText(reading.p99Latency),
                            QString::number(100 * reading.utilisation, 'f', 0) + '%'};
    for (qsizetype i = 0; i < texts.size(); ++i)
        m_figures[i]->setText(texts[i]);
}

} // namespace weir::ui
