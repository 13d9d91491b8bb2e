#include "ui/pages/simulator/fan_out_panel.h"

#include "ui/pages/simulator/fan_out_view.h"
#include "ui/pages/simulator/sliders.h"
#include "ui/widgets/layouts.h"

namespace weir::ui {

using namespace simulation;

FanOutPanel::FanOutPanel(Player &player) : m_player(player)
{
    const int steps = int(player.scenario().steps.size());
    QGridLayout *grid = makeGrid(this, noMargins, 20, 0);
    grid->addWidget(new FanOutView(player), 0, 0, steps, 1);
    for (int step = 0; step < steps; ++step) {
        const auto [service, consumers] =
            m_sliders.emplace_back(makeServiceSlider(tr("Time")), makeConsumerSlider());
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
