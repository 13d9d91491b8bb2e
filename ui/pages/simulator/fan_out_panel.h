#pragma once

#include "ui/pages/simulator/player.h"

#include <QWidget>

namespace weir::ui {

class ValueSlider;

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
