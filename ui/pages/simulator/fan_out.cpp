#include "ui/pages/simulator/fan_out.h"

#include "ui/pages/simulator/picture.h"
#include "ui/pages/simulator/sliders.h"
#include "ui/theme/figures.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/painting.h"

#include <QPainter>

#include <cmath>

namespace weir::ui {
namespace {

using namespace simulation;

Lane laneOf(int step)
{
    return Lane(Validation + step);
}

} // namespace

FanOutView::FanOutView(const Player &player) : m_player(player)
{
    setAccessibleName(tr("Fan-out"));
    setAttribute(Qt::WA_OpaquePaintEvent);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    connect(&player, &Player::restarted, this, [this] { m_traffic = {}; });
    connect(&player, &Player::figuresDue, this, &FanOutView::readFigures);
    connect(&player, &Player::framePlayed, this, [this](double seconds) {
        const bool hadDots = std::ranges::any_of(
            m_traffic, [](const Traffic &each) { return !each.dots().empty(); });
        for (int step = 0; step < steps; ++step)
            m_traffic[step].follow(m_player.run().station(laneOf(step)), seconds);
        if (hadDots)
            update();
    });
}

void FanOutView::readFigures()
{
    QStringList backlogs;
    for (int step = 0; step < steps; ++step) {
        m_readings[step] = m_player.run().read(laneOf(step));
        backlogs << tr("%1 has %2 waiting")
                        .arg(laneNames[laneOf(step)], countText(m_readings[step].backlog));
    }
    setAccessibleDescription(backlogs.join(", "));
    update();
}

void FanOutView::paintEvent(QPaintEvent *)
{
    QPainter painter(this);
    const QSizeF area = beginPicture(painter, *this, {700, 140});
    const QRectF topic(1, area.height() / 2 - 23, 88, 46);
    for (int step = 0; step < steps; ++step)
        paintStep(painter, step,
                  {160, step * area.height() / steps, area.width() - 160, area.height() / steps},
                  {topic.right(), topic.center().y()});
    paintPanel(painter, topic, Ink::Window, Ink::Border);
    paintText(painter, topic.adjusted(0, 5, 0, -23).toRect(), tr("Topic"),
              {Ink::Muted, 11, false, Qt::AlignHCenter});
    paintText(painter, topic.adjusted(0, 19, 0, -5).toRect(), "documents",
              {Ink::Text, 13, true, Qt::AlignHCenter});
}

void FanOutView::paintStep(QPainter &painter, int step, const QRectF &row,
                           const QPointF &topic) const
{
    const Reading &reading = m_readings[step];
    const Station &station = m_player.run().station(laneOf(step));
    const double y = row.center().y();
    const QRectF queue(row.left(), y - 19, row.width() - 190, 38);
    const QRectF result(row.right() - 142, y - 19, 142, 38);
    const Curve inward{topic, {queue.left(), y}};
    const Curve outward{{queue.right(), y}, {result.left() - 6, y}};
    for (const Curve &way : {inward, outward})
        painter.strokePath(way.path(), QPen(color(Ink::Border), 1.5));
    for (const Traffic::Dot &dot : m_traffic[step].dots()) {
        const bool arrives = dot.leg == Traffic::Arriving;
        paintDot(painter, (arrives ? inward : outward).at(dot.progress),
                 arrives ? Ink::Received : Ink::Completed, 3.2);
    }

    const Service &service = station.service();
    const bool fallsBehind = m_player.scenario().arrival * service.meanSeconds >= service.workers;
    paintPanel(painter, queue, fallsBehind ? Ink::DangerWash : Ink::Window, Ink::Border);
    const QRect name = QRectF(queue.left() + 10, y - 17, 104, 18).toRect();
    paintText(painter, name, laneNames[laneOf(step)], {.isStrong = true});
    paintText(painter, name.translated(0, 16), tr("%1 waiting").arg(countText(station.backlog())),
              {fallsBehind ? Ink::Danger : Ink::Muted, 11});
    paintBacklog(painter, queue.adjusted(116, 5, -6, -5), station.backlog());
    const QRect figures = QRectF(result.left(), y - 17, result.width(), 18).toRect();
    paintText(painter, figures,
              fallsBehind ? tr("%1, falls behind").arg(rateText(reading.throughput))
                          : rateText(reading.throughput),
              {fallsBehind ? Ink::Danger : Ink::Text, 13, true});
    paintText(painter, figures.translated(0, 16),
              tr("%1% busy, p95 %2")
                  .arg(100 * reading.utilisation, 0, 'f', 0)
                  .arg(durationText(reading.p95Latency)),
              {Ink::Muted, 11});
}

// All three on one scale, so that they can be compared at a glance.
void FanOutView::paintBacklog(QPainter &painter, const QRectF &area, std::int64_t backlog) const
{
    constexpr int rows = 3;
    const double pitch = std::floor(area.height() / rows);
    const std::int64_t places =
        rows * std::max<std::int64_t>(1, std::int64_t(area.width() / pitch));
    std::int64_t each = 1;
    for (int step = 0; step < steps; ++step) {
        while (m_player.run().station(laneOf(step)).backlog() > each * places)
            each *= 10;
    }
    for (int place = 0; place * each < backlog; ++place) {
        const auto [column, row] = std::div(place, rows);
        painter.fillRect(QRectF(area.right() - (column + 1) * pitch + 1,
                                area.top() + row * pitch + 1, pitch - 2, pitch - 2)
                             .toRect(),
                         color(Ink::Received));
    }
}

FanOutPanel::FanOutPanel(Player &player) : m_player(player)
{
    const int steps = int(player.scenario().steps.size());
    QGridLayout *grid = makeGrid(this, noMargins, 20, 0);
    grid->addWidget(new FanOutView(player), 0, 0, steps, 1);
    for (int step = 0; step < steps; ++step) {
        const auto [service, consumers] = m_sliders.emplace_back(makeServiceSlider(tr("Time")),
                                                                 makeWorkerSlider(tr("Consumers")));
        service->setSliderName(tr("Service time of %1").arg(laneKeys[Validation + step]));
        consumers->setSliderName(tr("Consumers of %1").arg(laneKeys[Validation + step]));
        for (ValueSlider *slider : {service, consumers}) {
            grid->addWidget(slider, step, slider == service ? 1 : 2);
            connect(slider, &ValueSlider::changed, this, &FanOutPanel::applySliders);
        }
        grid->setRowStretch(step, 1);
    }
    grid->setColumnStretch(0, 11);
    grid->setColumnStretch(1, 2);
    grid->setColumnStretch(2, 2);
    connect(&player, &Player::scenarioChanged, this, &FanOutPanel::showScenario);
}

void FanOutPanel::applySliders()
{
    Scenario scenario = m_player.scenario();
    for (int step = 0; step < m_sliders.size(); ++step)
        scenario.steps[step] = {m_sliders[step].first->value(),
                                int(m_sliders[step].second->value())};
    m_player.apply([&scenario](LiveRun &run) { run.change(scenario); });
}

void FanOutPanel::showScenario()
{
    for (int step = 0; step < m_sliders.size(); ++step) {
        m_sliders[step].first->setValue(m_player.scenario().steps[step].serviceMs);
        m_sliders[step].second->setValue(m_player.scenario().steps[step].consumers);
    }
}

} // namespace weir::ui
