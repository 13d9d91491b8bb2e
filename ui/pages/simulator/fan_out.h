#pragma once

#include "ui/pages/simulator/player.h"
#include "ui/pages/simulator/traffic.h"

#include <QWidget>

namespace weir::ui {

class ValueSlider;

/// The picture of the fan-out: each document goes to every subscription, and waits only there.
class FanOutView : public QWidget
{
    Q_OBJECT

public:
    explicit FanOutView(const Player &player);

    QSize minimumSizeHint() const override { return {520, 132}; }

protected:
    void paintEvent(QPaintEvent *event) override;

private:
    static constexpr int steps = 3;

    void readFigures();
    void paintStep(QPainter &painter, int step, const QRectF &row, const QPointF &topic) const;
    void paintBacklog(QPainter &painter, const QRectF &area, std::int64_t backlog) const;

    const Player &m_player;
    std::array<Traffic, steps> m_traffic;
    std::array<simulation::Reading, steps> m_readings;
};

/// One topic and its three subscriptions, each with its own speed, consumers and backlog.
class FanOutPanel : public QWidget
{
    Q_OBJECT

public:
    explicit FanOutPanel(Player &player);

private:
    void applySliders();
    void showScenario();

    Player &m_player;
    QList<std::pair<ValueSlider *, ValueSlider *>> m_sliders; ///< Service time, consumers.
};

} // namespace weir::ui
