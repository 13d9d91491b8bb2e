#include "ui/pages/simulator/sizing_panel.h"

#include "ui/live/console.h"
#include "ui/theme/figures.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table.h"
#include "ui/widgets/value_slider.h"

#include <QComboBox>
#include <QHeaderView>
#include <QPushButton>

namespace weir::ui {
namespace {

using namespace simulation;

double meanLatencyOf(const metrics::ConsumerFigures &figures)
{
    constexpr int slices = 50;
    double sum = 0;
    for (int slice = 0; slice < slices; ++slice)
        sum += figures.latency((slice + 0.5) / slices).value_or(0);
    return sum / slices;
}

} // namespace

SizingPanel::SizingPanel(Player &player, const Console &console)
    : m_player(player), m_console(console),
      m_target(new ValueSlider(tr("95% done within"), ValueSlider::roundStops(1, 60'000),
                               [](double ms) { return durationText(ms / 1000); })),
      m_answer(makeParagraph("heading", "answer")), m_source(makeParagraph("caption", "source")),
      m_consumer(new QComboBox), m_apply(makeButton(tr("Try it above"), "small", "applySizing"))
{
    m_target->setValue(400);
    m_consumer->setAccessibleName(tr("Running consumer"));
    for (const project::ConsumerSettings &consumer : console.workspace()->project().consumers)
        m_consumer->addItem(qt(consumer.name));
    QPushButton *live = makeButton(tr("Use live figures"), "", "useLiveFigures");
    live->setEnabled(m_consumer->count() > 0);
    auto *table = new Table(tr("Sizing"), &m_model);
    m_model.setTable({tr("Consumers"), tr("Utilisation"), tr("Chance to wait"), tr("p95, Erlang C"),
                      tr("p95, simulated")});
    table->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    table->setSelectionMode(QAbstractItemView::NoSelection);

    QBoxLayout *liveRow = makeRow({{m_consumer, 1}, live});
    QBoxLayout *answerRow = makeRow({{m_answer, 1}, m_apply});
    QBoxLayout *inputs = makeColumn({m_target, {answerRow, 1}, liveRow, m_source}, {.spacing = 4});
    setLayout(makeRow({{inputs, 2}, {table, 3}}, {.margins = noMargins, .spacing = 24}));

    connect(m_target, &ValueSlider::changed, this, &SizingPanel::compute);
    connect(&player, &Player::scenarioChanged, this, [this] {
        m_source->setText(tr("For the arrival rate, service time and failures above."));
        compute();
    });
    connect(live, &QPushButton::clicked, this, &SizingPanel::useLiveFigures);
    connect(m_apply, &QPushButton::clicked, this, [this] {
        Scenario scenario = m_player.scenario();
        scenario.consumers = m_needed;
        scenario.syncWorkers = m_neededSyncWorkers;
        m_player.apply([&scenario](LiveRun &run) { run.change(scenario); });
    });
}

void SizingPanel::showEvent(QShowEvent *)
{
    compute();
}

void SizingPanel::compute()
{
    if (!isVisible())
        return;
    m_apply->setEnabled(false);
    m_answer->setText(tr("Simulating…"));
    m_task.start(
        [scenario = m_player.scenario(), target = m_target->value() / 1000](
            const std::stop_token &stop) { return simulation::size(scenario, target, stop); },
        [this](const Result<Sizing> &sizing) { showSizing(sizing); });
}

void SizingPanel::showSizing(const Result<Sizing> &sizing)
{
    m_answer->setText(qt(sizing ? sizing->summary() : sizing.error().message));
    m_needed = sizing ? sizing->simulatedConsumers.value_or(0) : 0;
    const Scenario &scenario = m_player.scenario();
    m_neededSyncWorkers = sizing ? sizing->simulatedSyncWorkers.value_or(scenario.syncWorkers) : 0;
    m_apply->setEnabled(
        m_needed > 0 && std::max(m_needed, m_neededSyncWorkers) <= Player::maxConsumers
        && (m_needed != scenario.consumers || m_neededSyncWorkers != scenario.syncWorkers));
    const auto latency = [this](std::optional<double> seconds) {
        if (!seconds)
            return tr("grows for ever");
        return durationText(seconds) + (*seconds <= m_target->value() / 1000 ? "  ✓" : "");
    };
    QList<QStringList> rows;
    for (const Sizing::Row &row : sizing.value_or(Sizing()).rows)
        rows.append({countText(row.consumers), percentText(row.utilisation),
                     percentText(row.chanceOfWaiting), latency(row.erlangLatency),
                     latency(row.simulatedLatency)});
    m_model.setRows(rows);
}

void SizingPanel::useLiveFigures()
{
    const std::string name = m_consumer->currentText().toStdString();
    const metrics::StageStatus *status = m_console.engine().stage(name);
    if (!status || !status->consumer || status->consumer->total.completed == 0
        || !status->firstReceipt || m_console.engineState() == Console::EngineState::Stopped)
        return m_source->setText(
            tr("%1 is not running, or has completed nothing. Start the engine on the Overview.")
                .arg(qt(name)));

    constexpr std::int64_t enoughForARate = 20;
    const metrics::ConsumerTally &total = status->consumer->total;
    const metrics::Timeline::Recent recent = m_console.timeline().recent(name);
    const double rate =
        recent.handled.settled() >= enoughForARate
            ? recent.rate(recent.handled.settled())
            : double(total.settled()) / toSeconds(SteadyClock::now() - *status->firstReceipt);
    const auto failures = double(total.retried + total.deadLettered);
    Scenario scenario = m_player.scenario();
    scenario.arrival = std::clamp(rate, 0.01, Player::maxArrival);
    scenario.serviceMs = std::max(1000 * meanLatencyOf(*status->consumer), Player::minServiceMs);
    scenario.failure = failures / (failures + double(total.completed));
    scenario.retries = total.retried > 0 || total.deadLettered == 0;
    scenario.consumers = m_console.tuning(name).concurrency;
    scenario.maxDeliveries = std::min(
        m_console.workspace()->project().consumer(name)->retry.maxAttempts, Player::maxDeliveries);
    scenario.burstAt = 0;
    m_player.restart(scenario);
    m_source->setText(
        tr("From %1 at %2. The rate is what it settles; with a backlog, more arrives.")
            .arg(qt(name), clockText(now())));
}

} // namespace weir::ui
