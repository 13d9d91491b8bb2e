#include "ui/shell/header.h"

#include "ui/theme/figures.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/status_pill.h"

#include <QHBoxLayout>

#include <algorithm>

namespace weir::ui {

Header::Header(const Console &console)
    : m_console(console), m_connection(new StatusPill(tr("Connection state"))),
      m_engineState(new StatusPill(tr("Engine state"))), m_age(makeShrinkingLabel("muted"))
{
    setObjectName("header");
    setFixedHeight(52);
    const workspace::Workspace &workspace = *console.workspace();
    QLabel *name = makeLabel(
        "title", fontMetrics().elidedText(
                     qt(workspace.profile() ? workspace.profile()->name : workspace.busName()),
                     Qt::ElideMiddle, 220));
    name->setAccessibleName(tr("Bus"));
    name->setToolTip(plainToolTip(tr("%1\nProject: %2\nData folder: %3")
                                      .arg(qt(workspace.busName()), qt(workspace.project().name),
                                           qt(workspace.dataFolder()))));

    auto *row = new QHBoxLayout(this);
    row->setContentsMargins(18, 0, 16, 0);
    row->setSpacing(10);
    row->addWidget(name);
    row->addWidget(m_connection);
    if (console.isDemo())
        row->addWidget(new StatusPill(tr("Demo"), tr("Demo with made-up traffic"), Ink::Warning));
    if (workspace.isProduction()) {
        setRole(this, "production");
        row->insertWidget(0, makeLabel("stamp", tr("PRODUCTION")));
    }
    if (workspace.isReadOnly())
        row->addWidget(new StatusPill(tr("Access"), tr("Read-only"), Ink::Accent));
    row->addWidget(m_age, 1);
    row->addWidget(m_engineState);

    connect(&console, &Console::updated, this, &Header::refresh);
    refresh();
}

// A long name and many pills get squeezed, rather than push the window off a small screen.
QSize Header::minimumSizeHint() const
{
    constexpr int widest = 1160;
    return QWidget::minimumSizeHint().boundedTo({widest, maximumHeight()});
}

void Header::addToolbar(QWidget *toolbar)
{
    layout()->addWidget(toolbar);
    m_toolbars << toolbar;
}

void Header::showToolbar(int index)
{
    for (QWidget *toolbar : m_toolbars)
        toolbar->hide(); // First, as two at once would widen the window.
    m_toolbars[index]->show();
}

bool Header::hasStageIn(metrics::StageStatus::State state) const
{
    return std::ranges::count(m_console.engine().stages, state, &metrics::StageStatus::state) > 0;
}

void Header::showEngineState()
{
    const Console::EngineState state = m_console.engineState();
    if (state == Console::EngineState::Stopping)
        m_engineState->setState(tr("Stopping…"), Ink::Warning);
    else if (hasStageIn(metrics::StageStatus::State::Failed))
        m_engineState->setState(tr("A stage failed"), Ink::DeadLettered);
    else if (state == Console::EngineState::Stopped)
        m_engineState->setState(tr("Engine stopped"), Ink::Faint);
    else if (state == Console::EngineState::Paused)
        m_engineState->setState(tr("Engine paused"), Ink::Warning);
    else if (hasStageIn(metrics::StageStatus::State::Waiting))
        m_engineState->setState(tr("A stage is waiting"), Ink::Warning);
    else if (hasStageIn(metrics::StageStatus::State::Reconnecting))
        m_engineState->setState(tr("Reconnecting…"), Ink::Warning);
    else
        m_engineState->setState(tr("Engine running"), Ink::Completed);
}

void Header::refresh()
{
    showEngineState();
    const metrics::BusSnapshot &bus = m_console.bus();
    // A key without the Manage right gets no counts, yet its stages may be running well.
    const bool stageRuns = hasStageIn(metrics::StageStatus::State::Running);
    const bool hasNoCounts =
        !m_console.capabilities().isAssumed && !m_console.capabilities().counts;
    if (hasNoCounts
        || (bus.problem ? stageRuns && bus.problem->kind == ErrorKind::Denied
                        : bus.readAt.has_value()))
        m_connection->setState(tr("Connected"), Ink::Completed);
    else if (bus.problem)
        m_connection->setState(bus.problem->kind == ErrorKind::Denied
                                       && bus.problem->condition.empty()
                                   ? tr("Listing denied")
                                   : tr("Not connected"),
                               Ink::DeadLettered);
    else
        m_connection->setState(tr("Connecting…"), Ink::Warning);

    const qint64 seconds = bus.readAt ? qint64(toSeconds(now() - *bus.readAt)) : 0;
    if (!bus.readAt)
        m_age->setText(hasNoCounts ? tr("This bus gives no counts") : QString());
    else if (seconds < 2)
        m_age->setText(tr("Counts are live"));
    else
        m_age->setText(seconds < 120 ? tr("Counts are %1 s old").arg(seconds)
                                     : tr("Counts are from %1").arg(timeText(*bus.readAt)));
}

} // namespace weir::ui
