#pragma once

#include "ui/pages/simulator/player.h"
#include "ui/widgets/card.h"

class QLabel;

namespace weir::ui {

class LaneView;

/// One side: its picture, and below it its figures.
class LaneCard : public Card
{
    Q_OBJECT

public:
    LaneCard(const Player &player, simulation::Lane lane);

    LaneView &view() { return *m_view; }

private:
    void showFigures();

    const Player &m_player;
    simulation::Lane m_lane;
    LaneView *m_view;
    QList<QLabel *> m_figures;
};

} // namespace weir::ui
