#pragma once

#include "core/simulation/measurement/measurement.h"
#include "core/support/threads/guarded.h"
#include "ui/live/background_task.h"
#include "ui/models/text_table_model.h"
#include "ui/pages/simulator/player.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace weir::ui {

class TimeChart;

/// Plays the scenario through the real engine, and draws what it measures beside the simulation.
class MeasurementPanel : public QWidget
{
    Q_OBJECT

public:
    explicit MeasurementPanel(const Player &player);

private:
    using Moments = Guarded<std::vector<measurement::Moment>>;

    void start();
    void redraw();

    const Player &m_player;
    BackgroundTask m_task;
    std::shared_ptr<Moments> m_moments = std::make_shared<Moments>();
    TextTableModel m_model;
    TimeChart *m_chart;
    QLabel *m_status;
    QPushButton *m_button;
};

} // namespace weir::ui
