#pragma once

#include "ui/pages/simulator/picture.h"
#include "ui/pages/simulator/player.h"
#include "ui/pages/simulator/traffic.h"

#include <QWidget>

namespace weir::ui {

/// One side, animated: arrivals, the queue, the workers, and where documents end.
class LaneView : public QWidget
{
    Q_OBJECT

public:
    LaneView(const Player &player, simulation::Lane lane);

    QSize minimumSizeHint() const override { return QSize(360, 130) * textScaleOf(font()); }
    qsizetype dotCount() const { return std::ssize(m_traffic.dots()); }
    /// Both then draw their queues at the scale that the longer one needs.
    void shareScaleWith(LaneView &other);
    std::int64_t documentsPerSquare() const;

protected:
    void paintEvent(QPaintEvent *event) override;

private:
    /// Where the parts are, before the picture is scaled to the widget.
    struct Plan
    {
        QPointF source;
        QRectF queue;
        QRectF workers;
        QRectF completed;
        QRectF failed;
        double loopY = 0;
        int rows = 1;
        std::int64_t documentsPerSquare = 1;
        double tail = 0; ///< Where an arrival comes to rest.
        int columns = 1;
        double cell = 0;
        QPointF firstWorker;
    };

    const simulation::Station &station() const { return m_player.run().station(m_lane); }
    /// The part of the plan that depends on the size alone.
    static Plan frameFor(const QSizeF &size);
    Plan planFor(const QSizeF &size) const;
    std::int64_t fewestDocumentsPerSquare() const;
    QPointF workerAt(const Plan &plan, std::size_t worker) const;
    static Curve curveOf(const Plan &plan, Traffic::Leg leg, const QPointF &worker);
    /// The way back to the tail of the queue.
    static QPainterPath loopOf(const Plan &plan, Traffic::Leg leg, const QPointF &worker);
    void paintWays(QPainter &painter, const Plan &plan) const;
    void paintQueue(QPainter &painter, const Plan &plan) const;
    void paintWorkers(QPainter &painter, const Plan &plan) const;
    void paintTrays(QPainter &painter, const Plan &plan) const;
    void paintDots(QPainter &painter, const Plan &plan) const;

    const Player &m_player;
    simulation::Lane m_lane;
    const LaneView *m_other = this;
    Traffic m_traffic;
    double m_paintedTime = -1;
};

} // namespace weir::ui
