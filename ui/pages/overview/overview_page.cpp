#include "ui/pages/overview/overview_page.h"

#include "core/support/text.h"
#include "ui/browser/active_messages_dialog.h"
#include "ui/pages/estate/estate_view.h"
#include "ui/pages/overview/consumer_panel.h"
#include "ui/pages/overview/engine_actions.h"
#include "ui/pages/overview/overview_charts.h"
#include "ui/pages/overview/overview_tiles.h"
#include "ui/pages/overview/pipeline_view.h"
#include "ui/pages/overview/recent_changes.h"
#include "ui/pages/overview/transaction_demo.h"
#include "ui/theme/figures.h"
#include "ui/theme/icons.h"
#include "ui/widgets/card.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/tabbed_card.h"

#include <QAction>
#include <QEvent>

#include <algorithm>

namespace weir::ui {

using metrics::StageStatus;

OverviewPage::OverviewPage(Console &console, const EngineActions &actions)
    : m_console(console), m_actions(actions), m_problem(makeBanner("problem")),
      m_warnings(makeBanner("notice")), m_mode(makeLabel("muted")),
      m_tiles(new OverviewTiles(console)), m_pipeline(new PipelineView(console)),
      m_charts(new OverviewCharts(console)), m_showsEstate(new QAction(this))
{
    m_mode->setAccessibleName(tr("Transaction mode"));
    auto *pipeline = new Card(tr("Pipeline"));
    pipeline->addAside(m_mode);
    pipeline->addContent(m_pipeline);

    m_engineView = holderOf(
        makeColumn({m_tiles, pipeline, {m_charts, 3}, {makeDetails(), 1}}, {.spacing = 12}));
    setLayout(makeColumn({m_problem, m_warnings, {m_engineView, 1}},
                         {.margins = pageMargins, .spacing = 12}));

    m_showsEstate->setObjectName("showEstate");
    connect(m_showsEstate, &QAction::triggered, this,
            [this] { showEstate(!m_engineView->isHidden()); });
    showEstate(console.workspace()->hasChosenBus() && !console.workspace()->hasChosenProject());

    connect(&console, &Console::updated, this, &OverviewPage::redraw);
    connect(m_tiles, &OverviewTiles::messagesWanted, this, &OverviewPage::peek);
    connect(m_pipeline, &PipelineView::messagesWanted, this, &OverviewPage::peek);
}

QWidget *OverviewPage::makeDetails()
{
    auto *card = new TabbedCard;
    if (!m_console.workspace()->project().consumers.empty()) {
        m_consumers = new ConsumerPanel(m_console);
        card->addTab(tr("Consumers"), m_consumers);
        connect(m_consumers, &ConsumerPanel::messagesWanted, this, &OverviewPage::peek);
        connect(m_pipeline, &PipelineView::consumerWanted, this,
                [this, card](const std::string &name) {
                    card->showTab(m_consumers);
                    m_consumers->focusOn(name);
                });
    }
    auto *changes = new RecentChanges(m_console);
    card->addTab(tr("Recent changes"), changes, changes->liveSwitch());
    connect(changes, &RecentChanges::keyWanted, this, &OverviewPage::keyWanted);
    if (m_console.isDemo())
        card->addTab(tr("Why transactions?"), new TransactionDemo(m_console));
    return card;
}

void OverviewPage::showEstate(bool isWanted)
{
    if (isWanted && !m_estate) {
        m_estate = new EstateView(m_console);
        static_cast<QBoxLayout *>(layout())->addWidget(m_estate, 1);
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
    if (m_engineView->isHidden())
        return;
    m_mode->setText(transactionMode());
    m_mode->setToolTip(plainToolTip(!m_console.capabilities().isAssumed
                                        ? qt(joined(m_console.capabilities().limits(), "\n"))
                                        : QString()));
    m_tiles->refresh();
    m_pipeline->refresh();
    m_charts->refresh();
    if (m_consumers)
        m_consumers->refresh();
}

QString OverviewPage::problems() const
{
    QStringList lines;
    for (const StageStatus &stage : m_console.engine().stages) {
        const bool hasFailed = stage.state == StageStatus::State::Failed;
        if (stage.problem)
            lines << (hasFailed ? tr("The stage “%1” stopped. %2")
                      : stage.state == StageStatus::State::Waiting
                          ? tr("The stage “%1” is waiting. %2")
                          : tr("The stage “%1” is connecting again. %2"))
                         .arg(qt(stage.name), qt(stage.problem->message));
        if (stage.state == StageStatus::State::Running && stage.hasPausedItself())
            lines << tr("The consumer “%1” has paused itself. %2")
                         .arg(qt(stage.name), cellText(stage.consumer->whyPaused()));
        if (!stage.whyResending.empty() && now() - stage.resendingSince < std::chrono::days(1))
            lines << tr("Since %1, the stage “%2” lets each key's next message through as changed. "
                        "%3")
                         .arg(clockText(stage.resendingSince) + ' ' + zoneName(), qt(stage.name),
                              qt(stage.whyResending));
        if (stage.unknownOutcomes > 0)
            lines << tr("Outcome unknown for %1: the commit got no answer. Nothing is lost either "
                        "way, and the stage finds out when it connects again.")
                         .arg(countText(stage.unknownOutcomes, "message"));
    }
    if (const std::optional<Error> &problem = m_console.bus().problem;
        problem && lines.empty()
        && (m_console.capabilities().counts || m_console.capabilities().isAssumed))
        lines << tr("The counts cannot be read. %1").arg(qt(problem->message));
    return lines.join('\n');
}

QString OverviewPage::transactionMode() const
{
    const std::vector<StageStatus> &stages = m_console.engine().stages;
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
    return m_console.workspace()->project().stageNames().empty()
               ? tr("The project has no stage to run")
               : QString();
}

void OverviewPage::peek(const dialect::Address &address)
{
    if (address.subQueue == dialect::SubQueue::Main)
        (new ActiveMessagesDialog(m_console, address.entity, this))->show();
    else
        emit deadLettersWanted(address);
}

} // namespace weir::ui
