#include "ui/pages/simulator/lane_view.h"

#include "ui/theme/figures.h"
#include "ui/widgets/painting.h"

#include <QPainter>

#include <cmath>

namespace weir::ui {
namespace {

using namespace simulation;

constexpr double captionHeight = 18;
constexpr double pitch = 11; ///< Of the squares in the queue.
constexpr QSizeF naturalLaneSize(480, 130);

void paintCaption(QPainter &painter, const QRectF &below, const QString &text, Ink ink = Ink::Muted)
{
    paintText(
        painter,
        QRectF(below.left() - 14, below.bottom() + 2, below.width() + 28, captionHeight).toRect(),
        text, {ink, 11, false, Qt::AlignHCenter});
}

QPointF leftOf(const QRectF &area)
{
    return {area.left(), area.center().y()};
}

QPointF rightOf(const QRectF &area)
{
    return {area.right(), area.center().y()};
}

/// Each ending has a shape too, for those who cannot tell the colours apart.
void paintMark(QPainter &painter, const QPointF &at, Traffic::Leg leg)
{
    constexpr double r = 3.6;
    constexpr std::array inks{Ink::Received, Ink::Completed, Ink::Retried, Ink::DeadLettered,
                              Ink::Retried};
    painter.setPen(Qt::NoPen);
    painter.setBrush(color(inks.at(leg)));
    if (leg == Traffic::Arriving) {
        painter.drawRoundedRect(QRectF(at - QPointF(r, r), at + QPointF(r, r)), 1.5, 1.5);
    } else if (leg == Traffic::Completing) {
        painter.drawEllipse(at, r, r);
    } else if (leg == Traffic::Failing) {
        painter.setPen(QPen(color(inks[leg]), 2.2, Qt::SolidLine, Qt::RoundCap));
        painter.drawLine(at + QPointF(-r, -r), at + QPointF(r, r));
        painter.drawLine(at + QPointF(-r, r), at + QPointF(r, -r));
    } else {
        const double d = 1.35 * r;
        painter.drawPolygon(QPolygonF(
            {at + QPointF(0, -d), at + QPointF(d, 0), at + QPointF(0, d), at + QPointF(-d, 0)}));
    }
}

} // namespace

LaneView::LaneView(const Player &player, Lane lane) : m_player(player), m_lane(lane)
{
    setAccessibleName(tr("%1 lane").arg(laneNames[lane]));
    setAttribute(Qt::WA_OpaquePaintEvent);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    connect(&player, &Player::restarted, this, [this] { m_traffic = {}; });
    connect(&player, &Player::figuresDue, this, qOverload<>(&QWidget::update));
    connect(&player, &Player::framePlayed, this, [this](double seconds) {
        const bool hadDots = dotCount() > 0;
        m_traffic.follow(station(), seconds);
        if (hadDots || m_paintedTime != m_player.run().time())
            update();
    });
}

void LaneView::shareScaleWith(LaneView &other)
{
    m_other = &other;
    other.m_other = this;
}

std::int64_t LaneView::documentsPerSquare() const
{
    return std::max(fewestDocumentsPerSquare(), m_other->fewestDocumentsPerSquare());
}

std::int64_t LaneView::fewestDocumentsPerSquare() const
{
    if (size().isEmpty())
        return 1;
    const Plan plan = frameFor(QSizeF(size()) / pictureScale(*this, naturalLaneSize));
    const int places = std::max(1, plan.rows * int((plan.queue.width() - 8) / pitch));
    std::int64_t each = 1;
    while (station().backlog() > each * places)
        each *= 10;
    return each;
}

LaneView::Plan LaneView::frameFor(const QSizeF &size)
{
    constexpr double trayWidth = 96;
    constexpr double top = 22;
    const double height = std::min(size.height() - top - captionHeight - 4, 130.0);
    const double y = (size.height() - height - captionHeight + top - 4) / 2;
    const double room = size.width() - trayWidth;
    Plan plan{.source = {5, y + height / 2},
              .queue = {0.13 * room, y, 0.40 * room, height},
              .workers = {0.59 * room, y, 0.28 * room, height},
              .completed = {room, y, trayWidth - 1, height / 2 - 3},
              .failed = {room, y + height / 2 + 3, trayWidth - 1, height / 2 - 3},
              .loopY = y - 13};
    plan.rows = int((height - 8) / pitch);
    return plan;
}

LaneView::Plan LaneView::planFor(const QSizeF &size) const
{
    Plan plan = frameFor(size);
    plan.documentsPerSquare = documentsPerSquare();
    const std::int64_t backlog = station().backlog();
    const std::int64_t fullColumns = backlog / plan.documentsPerSquare / plan.rows;
    plan.tail = backlog == 0 ? plan.workers.left() + 8
                             : plan.queue.right() - pitch * double(fullColumns + 1);

    const int count = station().service().workers;
    const QSizeF inside = plan.workers.size() - QSizeF(10, 10);
    for (int columns = 1; columns <= count; ++columns) {
        const int rows = (count + columns - 1) / columns;
        if (const double cell = std::min({inside.width() / columns, inside.height() / rows, 46.0});
            cell > plan.cell) {
            plan.cell = cell;
            plan.columns = columns;
            plan.firstWorker = plan.workers.center() - QPointF(columns - 1, rows - 1) * cell / 2;
        }
    }
    return plan;
}

QPointF LaneView::workerAt(const Plan &plan, std::size_t worker) const
{
    const auto [row, column] = std::div(int(worker) % station().service().workers, plan.columns);
    return plan.firstWorker + QPointF(column, row) * plan.cell;
}

Curve LaneView::curveOf(const Plan &plan, Traffic::Leg leg, const QPointF &worker)
{
    if (leg == Traffic::Arriving)
        return {plan.source, {plan.tail, plan.source.y()}};
    return {worker, leftOf(leg == Traffic::Completing ? plan.completed : plan.failed)};
}

QPainterPath LaneView::loopOf(const Plan &plan, Traffic::Leg leg, const QPointF &worker)
{
    constexpr double bend = 9;
    const QPointF start = leg == Traffic::Retrying ? worker : leftOf(plan.failed) - QPointF(12, 0);
    const double tail = plan.queue.left() + 14;
    QPainterPath path(start);
    path.lineTo(start.x(), plan.loopY + bend);
    path.quadTo(start.x(), plan.loopY, start.x() - bend, plan.loopY);
    path.lineTo(tail + bend, plan.loopY);
    path.quadTo(tail, plan.loopY, tail, plan.loopY + bend);
    path.lineTo(tail, plan.queue.top());
    return path;
}

void LaneView::paintEvent(QPaintEvent *)
{
    m_paintedTime = m_player.run().time();
    QPainter painter(this);
    const Plan plan = planFor(beginPicture(painter, *this, naturalLaneSize));
    paintWays(painter, plan);
    paintQueue(painter, plan);
    paintWorkers(painter, plan);
    paintDots(painter, plan);
    paintTrays(painter, plan);
}

void LaneView::paintWays(QPainter &painter, const Plan &plan) const
{
    painter.setBrush(Qt::NoBrush);
    painter.setPen(QPen(color(Ink::Control), 1.2));
    for (const Traffic::Leg leg : {Traffic::Arriving, Traffic::Completing, Traffic::Failing})
        painter.drawPath(curveOf(plan, leg, rightOf(plan.workers)).path());
    painter.drawLine(rightOf(plan.queue), leftOf(plan.workers));
    if (station().service().retries) {
        painter.drawPath(
            loopOf(plan, Traffic::Retrying, {plan.workers.center().x(), plan.workers.top()}));
        paintText(painter, QRectF(plan.workers.right() + 4, plan.loopY - 7, 140, 16).toRect(),
                  tr("%1 retried").arg(countText(station().totals().retried)), {Ink::Muted, 11});
    }
    const bool isBursting = m_player.run().isBursting();
    paintDot(painter, plan.source, isBursting ? Ink::Warning : Ink::Received, isBursting ? 5 : 4);
    const std::int64_t each = m_traffic.documentsPerDot();
    const QRect caption = QRectF(0, plan.source.y() + 14, plan.queue.left() - 2, 14).toRect();
    if (isBursting)
        paintText(painter, caption.translated(0, -43), tr("Burst"), {Ink::Warning, 11, true});
    if (each > 1) {
        paintText(painter, caption, tr("a dot is"), {Ink::Muted, 11});
        paintText(painter, caption.translated(0, 13), countText(each), {Ink::Muted, 11});
    }
}

void LaneView::paintQueue(QPainter &painter, const Plan &plan) const
{
    paintPanel(painter, plan.queue, Ink::Window, Ink::Border);
    const std::int64_t backlog = station().backlog();
    const std::int64_t each = plan.documentsPerSquare;
    const int rows = plan.rows;
    // It fills from the workers' end, and each column from its middle.
    const QPointF head(plan.queue.right() - 5 - pitch / 2,
                       plan.queue.center().y() - (rows % 2 == 0 ? pitch / 2 : 0));
    for (int place = 0; place * each < backlog; ++place) {
        const auto [column, row] = std::div(place, rows);
        const int away = row % 2 == 1 ? (row + 1) / 2 : -row / 2;
        paintMark(painter, head + QPointF(-column, away) * pitch,
                  station().isRetry(place * each) ? Traffic::Retrying : Traffic::Arriving);
    }
    const QString caption = m_lane == Synchronous
                                ? tr("%1 waiting").arg(countText(backlog, "caller"))
                                : tr("%1 in the queue").arg(countText(backlog));
    paintCaption(painter, plan.queue,
                 each == 1
                     ? caption
                     : tr("%1 waiting, ■ = %2").arg(countText(backlog), briefText(double(each))));
}

void LaneView::paintWorkers(QPainter &painter, const Plan &plan) const
{
    constexpr int fullCircle = 360 * 16;
    const bool isDown = m_player.run().hasOutage();
    paintPanel(painter, plan.workers, isDown ? Ink::DangerWash : Ink::Window,
               isDown ? Ink::Danger : Ink::Border);
    const int count = station().service().workers;
    const double radius = 0.38 * plan.cell;
    for (int worker = 0; worker < count; ++worker) {
        const Station::Work &work = station().workers()[worker];
        const QPointF centre = workerAt(plan, worker);
        const QRectF area(centre - QPointF(radius, radius), centre + QPointF(radius, radius));
        const Ink ink = work.attempt == 0   ? Ink::Border
                        : work.attempt == 1 ? Ink::Received
                                            : Ink::Retried;
        if (plan.cell < 20) {
            painter.fillRect(area, color(ink));
            continue;
        }
        painter.setBrush(color(Ink::Surface));
        painter.setPen(QPen(color(Ink::Control), radius / 5));
        painter.drawEllipse(area);
        if (work.attempt == 0)
            continue;
        const double done = (m_player.run().time() - work.start) / (work.end - work.start);
        painter.setPen(QPen(color(ink), radius / 5, Qt::SolidLine, Qt::RoundCap));
        painter.drawArc(area, fullCircle / 4, -int(fullCircle * done));
        paintMark(painter, centre, work.attempt == 1 ? Traffic::Arriving : Traffic::Retrying);
    }
    const QString caption = countText(count, m_lane == Synchronous ? "worker" : "consumer");
    paintCaption(painter, plan.workers, isDown ? tr("%1 down").arg(caption) : caption,
                 isDown ? Ink::Danger : Ink::Muted);
}

void LaneView::paintDots(QPainter &painter, const Plan &plan) const
{
    for (const Traffic::Dot &dot : m_traffic.dots()) {
        const QPointF worker = workerAt(plan, dot.worker);
        const bool isLoop = dot.leg == Traffic::Retrying || dot.leg == Traffic::Replaying;
        const double swing =
            (isLoop ? 2 : 9) * dot.offset * std::sin(std::numbers::pi * dot.progress);
        painter.setOpacity(std::min(1.0, 6 * (1 - dot.progress)));
        const QPointF place = isLoop ? loopOf(plan, dot.leg, worker).pointAtPercent(dot.progress)
                                     : curveOf(plan, dot.leg, worker).at(dot.progress);
        paintMark(painter, place + QPointF(0, swing), dot.leg);
    }
    painter.setOpacity(1);
}

void LaneView::paintTrays(QPainter &painter, const Plan &plan) const
{
    const auto paintTray = [&painter](const QRectF &area, const QString &name, std::int64_t count,
                                      Traffic::Leg leg) {
        const bool alarms = leg == Traffic::Failing && count > 0;
        paintPanel(painter, area, alarms ? Ink::DangerWash : Ink::Window, Ink::Border);
        const QRect text =
            QRectF(area.left() + 8, area.center().y() - 18, area.width() - 11, 16).toRect();
        paintMark(painter, QPointF(text.left() + 4, text.center().y() + 1), leg);
        paintText(painter, text.adjusted(13, 0, 0, 0), name, {Ink::Muted, 11});
        paintText(painter, text.adjusted(0, 16, 0, 20), countText(count),
                  {alarms ? Ink::Danger : Ink::Text, count < 1'000'000 ? 16 : 13, true});
    };
    paintTray(plan.completed, tr("Completed"), station().totals().completed, Traffic::Completing);
    paintTray(plan.failed, m_lane == Synchronous ? tr("Lost") : tr("Dead letters"),
              station().totals().failed, Traffic::Failing);
}

} // namespace weir::ui
