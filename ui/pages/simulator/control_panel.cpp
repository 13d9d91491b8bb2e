#include "ui/pages/simulator/control_panel.h"

#include "core/simulation/story.h"
#include "ui/pages/simulator/sliders.h"
#include "ui/theme/figures.h"
#include "ui/theme/icons.h"
#include "ui/widgets/commands.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"

#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QEvent>

namespace weir::ui {
namespace {

using namespace simulation;

QList<double> evenStops(int first, int last, double divisor)
{
    QList<double> stops;
    for (int stop = first; stop <= last; ++stop)
        stops << stop / divisor;
    return stops;
}

} // namespace

ControlPanel::ControlPanel(Player &player)
    : m_player(player), m_presets(new QComboBox), m_story(makeParagraph("muted", "story")),
      m_clock(makeShrinkingLabel("muted")),
      m_arrival(new ValueSlider(tr("Arrival rate"),
                                ValueSlider::roundStops(1, Player::maxArrival, true),
                                [](double rate) { return rateText(rate).replace(".0/", "/"); })),
      m_syncWorkers(makeWorkerSlider(tr("Sync workers"))),
      m_consumers(makeWorkerSlider(tr("Consumers"))),
      m_failure(
          new ValueSlider(tr("Failure rate"), evenStops(0, 100, 100),
                          [](double share) { return QString::number(100 * share, 'g', 3) + '%'; })),
      m_service(makeServiceSlider(tr("Service time"))),
      m_deliveries(new ValueSlider(tr("Max deliveries"), evenStops(1, Player::maxDeliveries, 1),
                                   [](double count) { return QString::number(count); })),
      m_retries(makeCheckBox(tr("Retries"), "retries")),
      m_isFixed(makeCheckBox(tr("Fixed time"), "fixedTime"))
{
    setProperty("role", "card");
    m_story->setAlignment(Qt::AlignTop);
    setLayout(makeColumn({makeCommands(), makeSliders(), m_story},
                         {.margins = {14, 10, 14, 8}, .spacing = 7}));
    connect(&player, &Player::scenarioChanged, this, &ControlPanel::showScenario);
    connect(&player, &Player::figuresDue, this, &ControlPanel::showState);
}

void ControlPanel::changeEvent(QEvent *event)
{
    if (event->type() == QEvent::FontChange)
        m_story->setMinimumHeight(0);
    QFrame::changeEvent(event);
}

QAction *ControlPanel::addCommand(QBoxLayout &row, const char *name, const QString &text,
                                  const char *key, const std::function<void()> &act)
{
    QAction *action = makeAction(this, {QString(name) + "Simulation", text, icon(name), key}, act);
    row.addWidget(makeButton(action));
    return action;
}

QBoxLayout *ControlPanel::makeCommands()
{
    m_presets->setAccessibleName(tr("Preset"));
    m_presets->setPlaceholderText(tr("Own settings"));
    m_presets->setMinimumWidth(160);
    for (const Preset &preset : presets())
        m_presets->addItem(qt(preset.name));
    connect(m_presets, &QComboBox::activated, this, [this](int index) {
        const Preset preset = presets().at(index);
        m_player.restart(preset.scenario);
        m_player.setPaused(false);
        emit presetChosen(preset.isAboutSteps);
    });
    auto *speed = new QComboBox;
    speed->setAccessibleName(tr("Speed"));
    for (const double factor : {0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 10.0})
        speed->addItem(QString::number(factor) + "×", factor);
    speed->setCurrentIndex(speed->findData(1.0));
    speed->setMinimumWidth(72);
    connect(speed, &QComboBox::currentIndexChanged, this,
            [this, speed] { m_player.setSpeed(speed->currentData().toDouble()); });
    m_clock->setObjectName("clock");

    QBoxLayout *row = makeRow({m_presets});
    m_pause =
        addCommand(*row, "pause", {}, "P", [this] { m_player.setPaused(!m_player.isPaused()); });
    row->itemAt(1)->widget()->setMinimumWidth(78);
    addCommand(*row, "step", tr("Step"), "S", [this] {
        m_player.setPaused(true);
        m_player.apply(&LiveRun::step);
    });
    addCommand(*row, "refresh", tr("Reset"), "R",
               [this] { m_player.restart(Scenario(m_player.scenario())); });
    row->addWidget(speed);
    row->addWidget(m_clock, 1);
    addCommand(*row, "burst", tr("Burst"), "B", [this] { m_player.apply(&LiveRun::burst); });
    m_outage = addCommand(*row, "outage", tr("Outage"), "O", [this] {
        m_player.apply([](LiveRun &run) { run.setOutage(!run.hasOutage()); });
    });
    m_outage->setCheckable(true);
    m_replay = addCommand(*row, "replay", tr("Replay the dead letters"), "D",
                          [this] { m_player.apply(&LiveRun::replayDeadLetters); });
    return row;
}

QBoxLayout *ControlPanel::makeSliders()
{
    auto *row = new QHBoxLayout;
    row->setSpacing(22);
    for (ValueSlider *slider :
         {m_arrival, m_syncWorkers, m_consumers, m_failure, m_service, m_deliveries}) {
        row->addWidget(slider, 1);
        connect(slider, &ValueSlider::changed, this, &ControlPanel::applySliders);
    }
    m_syncWorkers->setToolTip(tr("Workers on the synchronous side"));
    m_consumers->setToolTip(tr("Workers on the event-driven side"));
    m_isFixed->setToolTip(
        tr("Every attempt takes exactly the service time. Otherwise the times are exponential."));
    for (QCheckBox *box : {m_retries, m_isFixed})
        connect(box, &QCheckBox::clicked, this, &ControlPanel::applySliders);
    row->addLayout(makeColumn({m_retries, m_isFixed}, {.spacing = 0}));
    return row;
}

void ControlPanel::applySliders()
{
    Scenario scenario = m_player.scenario();
    scenario.arrival = m_arrival->value();
    scenario.syncWorkers = int(m_syncWorkers->value());
    scenario.consumers = int(m_consumers->value());
    scenario.failure = m_failure->value();
    scenario.serviceMs = m_service->value();
    scenario.maxDeliveries = int(m_deliveries->value());
    scenario.retries = m_retries->isChecked();
    scenario.isServiceFixed = m_isFixed->isChecked();
    m_player.apply([&scenario](LiveRun &run) { run.change(scenario); });
}

void ControlPanel::showScenario()
{
    const Scenario &scenario = m_player.scenario();
    m_arrival->setValue(scenario.arrival);
    m_syncWorkers->setValue(scenario.syncWorkers);
    m_consumers->setValue(scenario.consumers);
    m_failure->setValue(scenario.failure);
    m_service->setValue(scenario.serviceMs);
    m_deliveries->setValue(scenario.maxDeliveries);
    m_deliveries->setEnabled(scenario.retries);
    m_retries->setChecked(scenario.retries);
    m_isFixed->setChecked(scenario.isServiceFixed);

    const std::vector<Preset> all = presets();
    const auto preset = std::ranges::find(all, scenario, &Preset::scenario);
    m_presets->setCurrentIndex(preset == all.end() ? -1 : int(preset - all.begin()));
    // The story stays as tall as it was, so that nothing moves under a slider that is being
    // dragged.
    m_story->setMinimumHeight(preset == all.end() && isVisible() ? m_story->height() : 0);
    m_story->setText(preset != all.end() ? qt(preset->story)
                                         : tr("Both sides get the same documents at the same "
                                              "random times. One worker manages %1.")
                                               .arg(rateText(1000 / scenario.serviceMs)));
}

void ControlPanel::showState()
{
    const LiveRun &run = m_player.run();
    setActionText(m_pause, m_player.isPaused() ? tr("Play") : tr("Pause"));
    if (m_pause->data() != m_player.isPaused()) {
        m_pause->setData(m_player.isPaused());
        m_pause->setIcon(icon(m_player.isPaused() ? "start" : "pause"));
    }
    m_outage->setChecked(run.hasOutage());
    const std::int64_t deadLetters = run.station(EventDriven).totals().failed;
    m_replay->setEnabled(deadLetters > 0 && deadLetters <= LiveRun::maxUnfinished);
    m_clock->setText(tr("Simulated: %1 s").arg(run.time(), 0, 'f', m_player.isPaused() ? 3 : 0));
}

} // namespace weir::ui
