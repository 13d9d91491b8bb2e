#include "ui/pages/simulator/measurement_panel.h"

#include "ui/charts/time_chart.h"
#include "ui/pages/simulator/history_lines.h"
#include "ui/theme/figures.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table.h"

#include <QHeaderView>
#include <QPushButton>

namespace weir::ui {
namespace {

using namespace simulation;
using measurement::Moment;

constexpr int realSeconds = 20;

QList<ChartLine> linesOf(const std::vector<Moment> &moments)
{
    QList<ChartLine> lines;
    for (const Lane lane : {Synchronous, EventDriven}) {
        for (const auto counts : {&Moment::measured, &Moment::simulated}) {
            const bool isReal = counts == &Moment::measured;
            ChartLine line{isReal ? laneNames[lane] : MeasurementPanel::tr("simulated"),
                           countText((moments.back().*counts)[lane]), colorOf(lane),
                           isReal ? Qt::SolidLine : Qt::DashLine};
            for (const Moment &moment : moments)
                line.points << QPointF(moment.seconds - moments.back().seconds,
                                       double((moment.*counts)[lane]));
            lines << line;
        }
    }
    return lines;
}

} // namespace

MeasurementPanel::MeasurementPanel(const Player &player)
    : m_player(player), m_chart(new TimeChart(tr("Completed for real"), TimeChart::Scale::Amount)),
      m_status(makeParagraph("muted", "measurement")),
      m_button(makeButton(tr("Run it for real"), "primary", "runForReal"))
{
    m_status->setAlignment(Qt::AlignTop);
    m_chart->setEmptyText(tr("Documents completed, measured and simulated"));
    auto *table = new Table(tr("Measured and simulated"), &m_model);
    m_model.setTable({tr("Lane"), tr("Measured"), tr("Simulated"), tr("Difference")});
    table->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    table->verticalHeader()->setDefaultSectionSize(23);
    table->setSelectionMode(QAbstractItemView::NoSelection);
    table->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    table->setEmptyText(tr("Not run yet."));

    QBoxLayout *left = makeColumn({m_button, {m_status, 1}});
    auto *row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->addLayout(left, 9);
    row->addSpacing(10);
    row->addWidget(m_chart, 20);
    row->addWidget(table, 19);
    connect(m_button, &QPushButton::clicked, this,
            [this] { m_task.isRunning() ? m_task.requestStop() : start(); });
    connect(&player, &Player::scenarioChanged, this, [this] {
        if (m_task.isRunning())
            return;
        m_moments = std::make_shared<Moments>();
        m_status->setText(tr("Plays these settings for %1 s through the real engine, on a sandbox "
                             "of its own. The connected bus is not touched.")
                              .arg(realSeconds));
    });
    connect(&player, &Player::chartsDue, this, [this] {
        if (isVisible())
            redraw();
    });
}

void MeasurementPanel::start()
{
    Scenario scenario = m_player.scenario();
    scenario.seconds = realSeconds;
    m_moments = std::make_shared<Moments>();
    m_button->setText(tr("Stop"));
    m_status->setText(tr(
        "Real messages go through a real AMQP bus, to consumers that take the simulated times."));
    m_task.start(
        [scenario, moments = m_moments](const std::stop_token &stop) {
            return measurement::play(
                scenario,
                [&moments](const Moment &moment) {
                    moments->update([&moment](auto &all) { all.push_back(moment); });
                },
                stop);
        },
        [this, scenario](const Result<Moment> &end) {
            m_button->setText(tr("Run it for real"));
            m_status->setText(end ? tr("Measured for %1 s at %2. Solid lines are the real engine, "
                                       "and dashed ones the model.")
                                        .arg(realSeconds)
                                        .arg(rateText(scenario.arrival))
                                  : qt(end.error().message));
            redraw();
        });
}

void MeasurementPanel::redraw()
{
    const std::vector<Moment> moments = m_moments->copy();
    m_chart->setLines(moments.empty() ? QList<ChartLine>() : linesOf(moments), realSeconds);
    QList<QStringList> rows;
    for (std::size_t lane = 0; lane < LaneCount && !moments.empty(); ++lane) {
        const auto measured = double(moments.back().measured[lane]);
        const auto simulated = double(moments.back().simulated[lane]);
        rows.append({laneNames[lane], rateText(measured / moments.back().seconds),
                     rateText(simulated / moments.back().seconds),
                     simulated > 0 ? QString::asprintf("%+.1f%%", 100 * (measured / simulated - 1))
                                   : missingFigure});
    }
    m_model.setRows(rows);
}

} // namespace weir::ui
