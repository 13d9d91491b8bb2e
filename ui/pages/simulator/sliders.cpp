#include "ui/pages/simulator/sliders.h"

#include "ui/pages/simulator/player.h"
#include "ui/theme/figures.h"

namespace weir::ui {

ValueSlider *makeServiceSlider(const QString &name)
{
    return new ValueSlider(
        name, ValueSlider::roundStops(Player::minServiceMs, Player::maxServiceMs), [](double ms) {
            return ms < 1 ? QString::number(ms, 'g', 2) + " ms" : durationText(ms / 1000);
        });
}

ValueSlider *makeWorkerSlider(const QString &name)
{
    return new ValueSlider(name, ValueSlider::roundStops(1, Player::maxConsumers, true),
                           [](double count) { return QString::number(count); });
}

} // namespace weir::ui
