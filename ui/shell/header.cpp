#include "ui/shell/header.h"

#include "core/engine/team/channel.h"
#include "core/support/text.h"
#include "ui/pages/overview/stage_words.h"
#include "ui/theme/figures.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/status_pill.h"

#include <QHBoxLayout>
#include <QSysInfo>

#include <algorithm>

namespace weir::ui {
namespace {

/// To stand by is no trouble, so it is not taken for waiting.
bool hasStageInState(const metrics::EngineSnapshot &engine, metrics::StageStatus::State state)
{
    return std::ranges::any_of(engine.stages, [state](const metrics::StageStatus &stage) {
        return stage.state == state
               && (state != metrics::StageStatus::State::Waiting || stage.standsByFor.empty());
    });
}

bool isPausedByTeam(const metrics::EngineSnapshot &engine)
{
    return std::ranges::count(engine.stages, std::string(), &metrics::StageStatus::pausedBy) == 0;
}

} // namespace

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
    if (workspace.hasChosenProject() && !console.isDemo()) {
        QLabel *project = makeLabel(
            "muted", fontMetrics().elidedText(qt(workspace.project().name), Qt::ElideMiddle, 140));
        project->setAccessibleName(tr("Open project"));
        project->setToolTip(name->toolTip());
        row->addWidget(project);
    }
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
    constexpr int widest = 1080;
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
    return hasStageInState(m_console.engine(), state);
}

std::optional<Header::Words> Header::ownTrouble() const
{
    using enum metrics::StageStatus::State;
    const Console::EngineState state = m_console.engineState();
    const bool isStopped = state == Console::EngineState::Stopped;
    if (state == Console::EngineState::Stopping)
        return Words(tr("Stopping…"), Ink::Warning);
    if (hasStageIn(Failed) && (!isStopped || m_console.teamFigures().running().empty()))
        return Words(tr("A stage failed"), Ink::DeadLettered);
    if (isStopped)
        return std::nullopt;
    if (state == Console::EngineState::Paused
        || (isPausedByTeam(m_console.engine()) && m_console.teamFigures().running().empty()))
        return Words(tr("Engine paused"), Ink::Warning);
    if (hasStageIn(Waiting))
        return Words(tr("A stage is waiting"), Ink::Warning);
    if (hasStageIn(Reconnecting))
        return Words(tr("Reconnecting…"), Ink::Warning);
    return std::nullopt;
}

std::optional<Header::Words> Header::teamState() const
{
    std::vector<const team::EngineReport *> missed;
    const team::EngineReport *stopped = nullptr;
    for (const team::EngineReport &engine : m_console.remoteEngines()) {
        if (m_console.teamFigures().isMissed(engine))
            missed.push_back(&engine);
        if (engine.state == team::EngineReport::State::Stopped
            && (!stopped || engine.lastHeard > stopped->lastHeard))
            stopped = &engine;
    }
    if (!missed.empty())
        return silenceState(missed);
    if (!m_console.teamFigures().running().empty())
        return runningState();
    if (stopped && m_console.engine().stages.empty())
        return Words(tr("Engine stopped on %1 at %2")
                         .arg(engineText(m_console, *stopped), momentText(stopped->lastHeard)),
                     Ink::Faint);
    return std::nullopt;
}

Header::Words Header::runningState() const
{
    using enum metrics::StageStatus::State;
    const std::vector<const team::EngineReport *> running = m_console.teamFigures().running();
    std::set<std::string> hosts;
    if (m_console.engineState() != Console::EngineState::Stopped)
        hosts.insert(QSysInfo::machineHostName().toStdString());
    for (const team::EngineReport *engine : running)
        hosts.insert(engine->host);
    const QString host = running.size() == 1 ? engineText(m_console, *running.front())
                                             : qt(oneLine(running.front()->host, 24));
    const QString where = hosts.size() == 1 ? host : tr("%1 machines").arg(hosts.size());
    if (m_console.teamProblem())
        return {tr("Last seen on %1").arg(where), Ink::Warning};
    for (const team::EngineReport *engine : running) {
        if (hasStageInState(engine->snapshot, Failed))
            return {tr("A stage failed on %1").arg(engineText(m_console, *engine)),
                    Ink::DeadLettered};
        if (hasStageInState(engine->snapshot, Waiting)
            || hasStageInState(engine->snapshot, Reconnecting))
            return {tr("A stage is waiting on %1").arg(engineText(m_console, *engine)),
                    Ink::Warning};
    }
    if (std::ranges::all_of(running, isPausedByTeam, &team::EngineReport::snapshot))
        return {tr("Paused on %1").arg(where), Ink::Warning};
    return {tr("Running on %1").arg(where), Ink::Completed};
}

Header::Words Header::silenceState(const std::vector<const team::EngineReport *> &missed) const
{
    const QString who = missed.size() == 1 ? engineText(m_console, *missed.front())
                                           : tr("%1 engines").arg(missed.size());
    if (!m_console.teamFigures().running().empty()) {
        const auto [text, ink] = runningState();
        return {tr("%1; %2 silent").arg(text, who), ink == Ink::Completed ? Ink::Warning : ink};
    }
    if (m_console.engineState() == Console::EngineState::Running)
        return {tr("Running here; %1 silent").arg(who), Ink::Warning};
    const std::optional<Timestamp> sign = team::lastSignOf(*missed.front(), now());
    if (sign && missed.size() == 1)
        return {tr("%1 silent since %2").arg(who, momentText(*sign)), Ink::Warning};
    return {tr("%1 silent").arg(who), Ink::Warning};
}

Header::Words Header::stoppedState() const
{
    const std::optional<Error> &problem = m_console.teamProblem();
    const bool isBlind =
        m_console.workspace()->hasChosenBus() && problem && team::isUnavailable(*problem);
    return {isBlind ? tr("Own engine stopped; cannot see others") : tr("Engine stopped"),
            Ink::Faint};
}

void Header::showEngineState()
{
    std::optional<Words> words = ownTrouble();
    if (!words)
        words = teamState();
    const auto [text, ink] = words.value_or(m_console.engineState() == Console::EngineState::Stopped
                                                ? stoppedState()
                                                : Words(tr("Engine running"), Ink::Completed));
    m_engineState->setState(text, ink);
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
