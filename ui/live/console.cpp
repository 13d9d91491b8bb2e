#include "ui/live/console.h"

#include "core/engine/bus_monitor.h"
#include "core/engine/engine.h"
#include "core/engine/team/monitor.h"
#include "core/operations/feeds/watcher.h"
#include "core/operations/monitoring/alert_monitor.h"
#include "core/simulation/demo/traffic.h"
#include "ui/live/job_board.h"

namespace weir::ui {
namespace {

/// All that a heartbeat tells of a project, but for what can be steered.
std::vector<std::string> shapeOf(const project::Project &project)
{
    std::vector<std::string> shape;
    for (const dialect::EntitySettings &entity : project.entities)
        shape.insert(shape.end(), {entity.path, entity.forwardTo, entity.filter});
    for (const project::DedupeSettings &stage : project.dedupeStages) {
        shape.insert(shape.end(), {stage.name, stage.from, stage.to,
                                   fmt::format("{} {} {}", int(stage.compare),
                                               int(stage.duplicates), stage.keepBodies)});
        shape.insert(shape.end(), stage.ignore.begin(), stage.ignore.end());
    }
    for (const project::ConsumerSettings &stage : project.consumers)
        shape.insert(shape.end(), {stage.name, stage.from, stage.to, stage.handler.name});
    return shape;
}

} // namespace

constexpr Milliseconds busyInterval(500);
constexpr Milliseconds idleInterval(2000);

Console::Console(std::shared_ptr<const workspace::Workspace> workspace, Mode mode)
    : m_workspace(std::move(workspace)), m_mode(mode),
      m_timeline(m_workspace->project().stageInputs()),
      m_monitor(std::make_unique<engine::BusMonitor>(m_workspace)),
      m_alertMonitor(std::make_unique<monitoring::AlertMonitor>(m_workspace)),
      m_jobs(std::make_unique<JobBoard>(m_workspace))
{
    for (const project::ConsumerSettings &consumer : m_workspace->project().consumers)
        m_tunings[consumer.name] = engine::Tuning::of(consumer);
    for (const project::DedupeSettings &stage : m_workspace->project().dedupeStages)
        m_tunings[stage.name] = {};
    if (m_workspace->checkProjectChosen())
        m_project = m_workspace->project();
    m_timeline.observe({}, {}, now());
    m_teamFigures.observe({}, {}, {}, now());
    m_timer.callOnTimeout(this, &Console::poll);
    m_timer.setTimerType(Qt::PreciseTimer);
    m_timer.start(busyInterval);
    if (isDemo()) {
        m_traffic = std::make_unique<demo::Traffic>(m_workspace);
        start();
        return;
    }
    // Waiting for the timer would put a heartbeat more than five seconds behind.
    m_teamMonitor = std::make_unique<team::Monitor>(m_workspace, [this] {
        QMetaObject::invokeMethod(this, [this] {
            m_timer.start();
            poll();
        });
    });
}

Console::~Console() = default;

void Console::start()
{
    if (m_state == EngineState::Stopped) {
        m_engine = engine::Engine::start(m_workspace, {.tunings = m_tunings,
                                                       .joinsTeam = !isDemo(),
                                                       .watchFolder = feeds::watchFolder})
                       .value_or(nullptr);
        if (!m_engine)
            return; // The project has no stage, or the profile is read-only.
        m_engineSnapshot = m_engine->snapshot();
        m_ownIds.insert(m_engine->id());
        m_timeline.engineRestarted();
        m_teamFigures.timeline().engineRestarted();
        m_alertMonitor->engineRestarted();
        refreshCounts();
        updateShownStages();
        if (updateProject())
            emit projectChanged();
        emit engineStarted();
    }
    if (m_state != EngineState::Stopping) {
        m_engine->setPaused(false);
        setState(EngineState::Running);
    }
}

void Console::pause()
{
    if (m_state != EngineState::Running)
        return;
    m_engine->setPaused(true);
    setState(EngineState::Paused);
}

void Console::stop()
{
    if (!m_engine)
        return;
    m_engine->requestStop();
    setState(EngineState::Stopping);
}

void Console::refreshCounts()
{
    if (m_timer.intervalAsDuration() != busyInterval)
        m_timer.start(busyInterval);
    m_monitor->refreshSoon();
}

void Console::measureOldest(bool isOn)
{
    m_monitor->measureOldest(isOn);
}

engine::OldestMessages Console::oldestMessages() const
{
    return m_monitor->oldest();
}

void Console::tune(const std::string &stage, const std::function<void(engine::Tuning &)> &change)
{
    change(m_tunings.at(stage));
    if (m_engine)
        m_engine->tune(stage, change);
    emit updated();
}

void Console::release(const std::string &stage)
{
    if (m_engine)
        m_engine->setHold(stage, {});
}

demo::OutputAudit &Console::demoAudit()
{
    return m_traffic->audit();
}

std::vector<dialect::EntityStatus> Console::knownEntities() const
{
    if (m_busSnapshot.readAt || !m_busSnapshot.problem)
        return m_busSnapshot.entities;
    if (const std::string only = m_workspace->onlyEntity(); !only.empty())
        return {{{.path = only}}};
    std::vector<dialect::EntityStatus> declared;
    for (const dialect::EntitySettings &entity : m_workspace->project().entities)
        declared.push_back({entity});
    return declared;
}

std::vector<metrics::Alert> Console::firingAlerts() const
{
    std::vector<metrics::Alert> all = m_alertMonitor->firing();
    std::ranges::move(m_teamFigures.firing(), std::back_inserter(all));
    return all;
}

std::optional<Error> Console::ownTeamProblem() const
{
    return m_engine ? m_engine->teamProblem() : std::nullopt;
}

void Console::refreshEngines()
{
    if (m_teamMonitor)
        m_teamMonitor->refreshSoon();
}

void Console::setScope(Scope scope)
{
    m_scope = std::move(scope);
    updateShownStages();
    emit updated();
}

const metrics::Timeline &Console::shownTimeline() const
{
    if (m_scope.kind == Scope::Kind::Own)
        return m_timeline;
    const metrics::Timeline *single =
        m_scope.kind == Scope::Kind::Remote ? m_teamFigures.timelineOf(m_scope.id) : nullptr;
    return single ? *single : m_teamFigures.timeline();
}

int Console::shownConcurrency(const std::string &consumer) const
{
    if (canTune(consumer) && m_teamFigures.running(consumer).empty())
        return tuning(consumer).concurrency;
    if (const metrics::StageStatus *status = m_shownStages.stage(consumer))
        return status->concurrency;
    return m_project.consumer(consumer)->concurrency;
}

void Console::updateShownStages()
{
    if (m_scope.kind == Scope::Kind::Remote && !m_teamFigures.timelineOf(m_scope.id))
        m_scope = {};
    if (m_scope.kind != Scope::Kind::Remote) {
        m_shownStages = m_scope.kind == Scope::Kind::Own
                            ? m_engineSnapshot
                            : m_teamFigures.summedWith(m_engineSnapshot);
        return;
    }
    m_shownStages = {};
    for (const team::EngineReport *remote : m_teamFigures.running()) {
        if (remote->id == m_scope.id)
            m_shownStages = remote->snapshot;
    }
}

// On a sandbox the built-in project stands in for a chosen one, but gives way to other engines'.
bool Console::updateProject()
{
    const bool usesOwn =
        m_workspace->hasChosenProject() || !m_ownIds.empty()
        || (m_workspace->checkProjectChosen() && m_teamFigures.joinedTo({}).stageNames().empty());
    project::Project joined =
        m_teamFigures.joinedTo(usesOwn ? m_workspace->project() : project::Project());
    if (shapeOf(joined) == shapeOf(m_project))
        return false;
    m_project = std::move(joined);
    return true;
}

void Console::hearTeam()
{
    std::optional<team::Monitor::Sight> sight =
        m_teamMonitor ? m_teamMonitor->take() : std::nullopt;
    if (!sight)
        return;
    m_teamProblem = sight->problem;
    std::erase_if(sight->engines,
                  [this](const team::EngineReport &each) { return isOwnEngine(each.id); });
    const std::vector<metrics::Alert> news =
        m_teamFigures.hear(std::move(sight->engines), m_engineSnapshot, now());
    updateShownStages();
    if (updateProject())
        emit projectChanged();
    for (const metrics::Alert &alert : news)
        emit alerted(alert);
}

void Console::poll()
{
    if (m_engine) {
        const bool hasFinished = m_engine->finished();
        m_engineSnapshot = m_engine->snapshot();
        // Another desk may have steered it.
        for (const metrics::StageStatus &stage : m_engineSnapshot.stages)
            m_tunings.at(stage.name).concurrency = stage.concurrency;
        if (hasFinished) {
            m_engine.reset();
            m_state = EngineState::Stopped;
        }
    }
    m_busSnapshot = m_monitor->snapshot();
    hearTeam();
    const std::vector<metrics::Timeline::Sample> earlier = m_alertMonitor->takeEarlierSamples();
    m_timeline.prepend(earlier);
    m_teamFigures.timeline().prepend(earlier);
    m_timeline.observe(m_engineSnapshot, m_busSnapshot, now());
    m_teamFigures.observe(m_engineSnapshot, m_busSnapshot, m_project.stageInputs(), now());
    updateShownStages();
    // Each engine keeps its own history and raises its own alerts, so this one sees only ours.
    for (const metrics::Alert &alert : m_alertMonitor->observe(m_engineSnapshot, m_busSnapshot))
        emit alerted(alert);
    if (m_engine)
        m_engine->shareAlerts(m_alertMonitor->firing());
    if (std::vector<std::string> problems = m_alertMonitor->takeProblems(); !problems.empty())
        m_alertProblems = std::move(problems);
    m_busSnapshot.warnings.insert(m_busSnapshot.warnings.end(), m_alertProblems.begin(),
                                  m_alertProblems.end());
    const bool isIdle = !m_engine && m_teamFigures.running().empty() && !m_jobs->isBusy()
                        && m_busSnapshot.readAt && now() - *m_busSnapshot.readAt > 2 * busyInterval;
    if (const Milliseconds interval = isIdle ? idleInterval : busyInterval;
        m_timer.intervalAsDuration() != interval)
        m_timer.start(interval);
    emit updated();
}

void Console::setState(EngineState state)
{
    m_state = state;
    emit updated();
}

} // namespace weir::ui
