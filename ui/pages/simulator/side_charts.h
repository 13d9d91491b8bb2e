#pragma once

#include "ui/pages/simulator/player.h"

#include <QWidget>

namespace weir::ui {

class TimeChart;

/// Throughput, backlog and latency, with both sides on the same axes.
class SideCharts : public QWidget
{
    Q_OBJECT

public:
    explicit SideCharts(const Player &player);

protected:
    void showEvent(QShowEvent *event) override;
    void changeEvent(QEvent *event) override;

private:
    void redraw(int chart);

    const Player &m_player;
    QList<TimeChart *> m_charts;
    int m_nextChart = 0;
};

} // namespace weir::ui
