#pragma once

#include "core/simulation/sizing.h"
#include "ui/live/background_task.h"
#include "ui/models/text_table_model.h"
#include "ui/pages/simulator/player.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QPushButton;

namespace weir::ui {

class Console;
class ValueSlider;

/// How many consumers and workers the sliders' load needs for a latency target.
class SizingPanel : public QWidget
{
    Q_OBJECT

public:
    SizingPanel(Player &player, const Console &console);

protected:
    void showEvent(QShowEvent *event) override;

private:
    void compute();
    void showSizing(const Result<simulation::Sizing> &sizing);
    void useLiveFigures();

    Player &m_player;
    const Console &m_console;
    BackgroundTask m_task;
    TextTableModel m_model;
    ValueSlider *m_target;
    QLabel *m_answer;
    QLabel *m_source;
    QComboBox *m_consumer;
    QPushButton *m_apply;
    int m_needed = 0;
    int m_neededSyncWorkers = 0;
};

} // namespace weir::ui
