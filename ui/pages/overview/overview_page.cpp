#include "ui/pages/overview/overview_page.h"

#include "core/engine/team/channel.h"
#include "core/support/text.h"
#include "ui/browser/active_messages_dialog.h"
#include "ui/pages/estate/estate_view.h"
#include "ui/pages/overview/consumer_panel.h"
#include "ui/pages/overview/dedupe_panel.h"
#include "ui/pages/overview/engine_actions.h"
#include "ui/pages/overview/engine_list.h"
#include "ui/pages/overview/overview_charts.h"
#include "ui/pages/overview/overview_tiles.h"
#include "ui/pages/overview/pipeline_view.h"
#include "ui/pages/overview/recent_changes.h"
#include "ui/pages/overview/stage_controls.h"
#include "ui/pages/overview/stage_words.h"
#include "ui/pages/overview/steering_notices.h"
#include "ui/pages/overview/transaction_demo.h"
#include "ui/theme/figures.h"
#include "ui/theme/icons.h"
#include "ui/widgets/card.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/tabbed_card.h"

#include <QAction>
#include <QApplication>
#include <QEvent>

#include <algorithm>

namespace weir::ui {

using metrics::StageStatus;

namespace {

/// With a wrapping banner on it, a scrolled page is given its preferred height and not its least.
/// Here they are the same, so the charts keep their size.
class EnginesHolder : public QWidget
{
public:
    QSize sizeHint() const override { return minimumSizeHint(); }
};

QStringList troublesOf(const metrics::EngineSnapshot &engine)
{
    QStringList lines;
    for (const StageStatus &stage : engine.stages) {
        const bool hasFailed = stage.state == StageStatus::State::Failed;
        if (stage.problem && (hasFailed || stage.standsByFor.empty()))
            lines << (hasFailed ? OverviewPage::tr("The stage “%1” stopped. %2")
                      : stage.state == StageStatus::State::Waiting
                          ? OverviewPage::tr("The stage “%1” is waiting. %2")
                          : OverviewPage::tr("The stage “%1” is connecting again. %2"))
                         .arg(qt(stage.name), qt(stage.problem->message));
        if (stage.state == StageStatus::State::Running && stage.hasPausedItself())
            lines << OverviewPage::tr("The consumer “%1” has paused itself. %2")
                         .arg(qt(stage.name), cellText(stage.consumer->whyPaused()));
        if (!stage.whyResending.empty() && now() - stage.resendingSince < std::chrono::days(1))
            lines
                << OverviewPage::tr(
                       "Since %1, the stage “%2” lets each key's next message through as changed. "
                       "%3")
                       .arg(clockText(stage.resendingSince) + ' ' + zoneName(), qt(stage.name),
                            qt(stage.whyResending));
        for (const auto &[topic, text] : stage.warnings)
            lines << OverviewPage::tr("The stage “%1” warns: %2").arg(qt(stage.name), qt(text));
        if (stage.unknownOutcomes > 0)
            lines << OverviewPage::tr(
                         "Outcome unknown for %1: the commit got no answer. Nothing is lost either "
                         "way, and the stage finds out when it connects again.")
                         .arg(countText(stage.unknownOutcomes, "message"));
    }
    return lines;
}

} // namespace

OverviewPage::OverviewPage(Console &console, const EngineActions &actions)
    : m_console(console), m_actions(actions), m_problem(makeBanner("problem")),
      m_warnings(makeBanner("notice")), m_blindSpot(makeParagraph("muted", "blindSpot")),
      m_mode(makeLabel("muted")), m_chooser(new EngineChooser(console)),
      m_tiles(new OverviewTiles(console)), m_pipeline(new PipelineView(console)),
      m_charts(new OverviewCharts(console)), m_details(new TabbedCard),
      m_consumers(new ConsumerPanel(console, actions.controls())),
      m_dedupeStages(new DedupePanel(console, actions.controls())),
      m_engines(new EngineList(console)), m_showsEstate(new QAction(this))
{
    m_mode->setAccessibleName(tr("Transaction mode"));
    auto *pipeline = new Card(tr("Pipeline"));
    pipeline->addAside(m_mode);
    pipeline->addAside(m_chooser);
    pipeline->addContent(m_pipeline);

    m_engineView = new EnginesHolder;
    m_engineView->setLayout(makeColumn({m_tiles, pipeline, {m_charts, 3}, {makeDetails(), 1}},
                                       {.margins = noMargins, .spacing = 12}));
    m_blindSpot->hide();
    setLayout(makeColumn({m_problem,
                          m_warnings,
                          new SteeringNotices(console, actions.controls(), this),
                          {m_engineView, 1},
                          m_blindSpot},
                         {.margins = pageMargins, .spacing = 12}));

    m_showsEstate->setObjectName("showEstate");
    connect(m_showsEstate, &QAction::triggered, this, [this] {
        m_turnsToEngines = false;
        showEstate(!m_engineView->isHidden());
    });
    showEstate(console.workspace()->hasChosenBus() && !console.workspace()->hasChosenProject());

    connect(&console, &Console::updated, this, &OverviewPage::turnToEngines);
    connect(&console, &Console::updated, this, &OverviewPage::redraw);
    connect(m_tiles, &OverviewTiles::messagesWanted, this, &OverviewPage::peek);
    connect(m_pipeline, &PipelineView::messagesWanted, this, &OverviewPage::peek);
}

QWidget *OverviewPage::makeDetails()
{
    auto *changes = new RecentChanges(m_console);
    m_details->addTab(tr("Consumers"), m_consumers);
    m_details->addTab(tr("Recent changes"), changes, changes->liveSwitch());
    m_details->addTab(tr("Dedupe stages"), m_dedupeStages);
    m_details->addTab(tr("Engines"), m_engines);
    if (m_console.isDemo())
        m_details->addTab(tr("Why transactions?"), new TransactionDemo(m_console));
    if (m_console.project().consumers.empty())
        m_details->showTab(changes);

    connect(changes, &RecentChanges::keyWanted, this, &OverviewPage::keyWanted);
    connect(m_consumers, &ConsumerPanel::messagesWanted, this, &OverviewPage::peek);
    connect(m_pipeline, &PipelineView::stageWanted, this, [this](const std::string &name) {
        if (!m_console.project().consumer(name))
            return m_details->showTab(m_dedupeStages);
        m_details->showTab(m_consumers);
        m_consumers->focusOn(name);
    });
    return m_details;
}

// The estate is not taken from someone who is working in it.
void OverviewPage::turnToEngines()
{
    if (m_console.teamFigures().running().empty() || !m_engineView->isHidden()
        || !std::exchange(m_turnsToEngines, false))
        return;
    showDetailTabs();
    m_details->showTab(m_console.project().consumers.empty()
                           ? static_cast<QWidget *>(m_dedupeStages)
                           : m_consumers);
    if (!m_estate->isAncestorOf(QApplication::focusWidget()))
        showEstate(false);
}

void OverviewPage::showDetailTabs()
{
    m_details->setTabVisible(m_consumers, !m_console.project().consumers.empty());
    m_details->setTabVisible(m_dedupeStages, !m_console.project().dedupeStages.empty());
    m_details->setTabVisible(m_engines, !m_console.remoteEngines().empty());
}

void OverviewPage::showEstate(bool isWanted)
{
    if (isWanted && !m_estate) {
        m_estate = new EstateView(m_console);
        static_cast<QBoxLayout *>(layout())->insertWidget(layout()->indexOf(m_blindSpot), m_estate,
                                                          1);
        connect(m_estate, &EstateView::messagesWanted, this, &OverviewPage::peek);
        connect(m_estate, &EstateView::deadLettersWanted, this, &OverviewPage::deadLettersWanted);
    }
    m_engineView->setHidden(isWanted);
    if (m_estate)
        m_estate->setVisible(isWanted);
    m_showsEstate->setText(isWanted ? tr("Pipeline") : tr("Estate"));
    m_showsEstate->setIcon(icon(isWanted ? "overview" : "entities"));
    m_showsEstate->setToolTip(isWanted ? tr("Show the project's stages")
                                       : tr("Show all entities of the bus, the worst first"));
    redraw();
}

QWidget *OverviewPage::makeToolbar()
{
    return makeButtonRow(QList<QAction *>{m_showsEstate} + m_actions.all());
}

QLineEdit *OverviewPage::filterField() const
{
    return m_engineView->isHidden() ? m_estate->filterField() : nullptr;
}

void OverviewPage::refresh()
{
    m_console.refreshCounts();
    m_console.refreshEngines();
}

void OverviewPage::showEvent(QShowEvent *)
{
    redraw();
}

void OverviewPage::changeEvent(QEvent *event)
{
    if (event->type() == QEvent::PaletteChange)
        redraw();
    Page::changeEvent(event);
}

void OverviewPage::redraw()
{
    if (!isVisible())
        return;
    setBanner(m_problem, problems());
    setBanner(m_warnings, qt(joined(m_console.bus().warnings, "\n")));
    setBanner(m_blindSpot, m_engineView->isHidden() ? QString() : blindSpot());
    if (m_engineView->isHidden())
        return;
    showDetailTabs();
    m_chooser->refresh();
    m_mode->setText(transactionMode());
    m_mode->setToolTip(plainToolTip(!m_console.capabilities().isAssumed
                                        ? qt(joined(m_console.capabilities().limits(), "\n"))
                                        : QString()));
    m_tiles->refresh();
    m_pipeline->refresh();
    m_charts->refresh();
    m_consumers->refresh();
    m_dedupeStages->refresh();
    m_engines->refresh();
}

QString OverviewPage::problems() const
{
    constexpr int mostLines = 12;
    QStringList lines = troublesOf(m_console.engine());
    for (const team::EngineReport *engine : m_console.teamFigures().running()) {
        for (const QString &line : troublesOf(engine->snapshot)) {
            if (lines.size() < mostLines)
                lines << tr("On %1: %2").arg(engineText(m_console, *engine), line);
        }
    }
    if (const std::optional<Error> &problem = m_console.bus().problem;
        problem && lines.empty()
        && (m_console.capabilities().counts || m_console.capabilities().isAssumed))
        lines << tr("The counts cannot be read. %1").arg(qt(problem->message));
    return lines.join('\n');
}

QString OverviewPage::blindSpot() const
{
    if (!m_console.workspace()->hasChosenBus())
        return {};
    const std::optional<Error> &problem = m_console.teamProblem();
    if (!problem) {
        const std::optional<Error> own = m_console.ownTeamProblem();
        return own && own->kind == ErrorKind::Denied
                   ? tr("Other desks cannot see this window's engine. Ask for the right to send "
                        "to the queues named weir.team.*.")
                   : QString();
    }
    if (!team::isUnavailable(*problem) && m_console.remoteEngines().empty())
        return {};
    return tr("Engines on other machines cannot be seen from here. %1")
        .arg(problem->kind == ErrorKind::Denied
                 ? tr("Ask for the right to listen to the queues named weir.team.*.")
                 : cellText(problem->message));
}

QString OverviewPage::transactionMode() const
{
    const std::vector<StageStatus> &stages = m_console.shownStages().stages;
    const auto with =
        std::ranges::count(stages, std::optional(true), &StageStatus::usesTransactions);
    const auto without =
        std::ranges::count(stages, std::optional(false), &StageStatus::usesTransactions);
    if (with > 0 && without > 0)
        return tr("%1 without transactions: after a failure an output may repeat")
            .arg(countText(without, "stage"));
    if (without > 0)
        return tr("Without transactions: after a failure an output may repeat");
    if (with > 0)
        return tr("With transactions: exactly one output for each input");
    if (!m_console.project().stageNames().empty())
        return {};
    return m_console.workspace()->hasChosenProject()
               ? tr("The project has no stage to run")
               : tr("No engine is heard on this bus, and no project is open");
}

void OverviewPage::peek(const dialect::Address &address)
{
    if (address.subQueue == dialect::SubQueue::Main)
        (new ActiveMessagesDialog(m_console, address.entity, this))->show();
    else
        emit deadLettersWanted(address);
}

} // namespace weir::ui
