#include "ui/live/console.h"

#include "core/engine/bus_monitor.h"
#include "core/engine/engine.h"
#include "core/operations/monitoring/alert_monitor.h"
#include "core/simulation/demo/traffic.h"
#include "ui/live/job_board.h"

namespace weir::ui {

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
    m_timeline.observe({}, {}, now());
    m_timer.callOnTimeout(this, &Console::poll);
    m_timer.setTimerType(Qt::PreciseTimer);
    m_timer.start(busyInterval);
    if (isDemo()) {
        m_traffic = std::make_unique<demo::Traffic>(m_workspace);
        start();
    }
}

Console::~Console() = default;

void Console::start()
{
    if (m_state == EngineState::Stopped) {
        m_engine = engine::Engine::start(m_workspace, {.tunings = m_tunings}).value_or(nullptr);
        if (!m_engine)
            return; // The project has no stage, or the profile is read-only.
        m_engineSnapshot = m_engine->snapshot();
        m_timeline.engineRestarted();
        m_alertMonitor->engineRestarted();
        refreshCounts();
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

void Console::tune(const std::string &consumer, const std::function<void(engine::Tuning &)> &change)
{
    change(m_tunings.at(consumer));
    if (m_engine)
        m_engine->tune(consumer, change);
    emit updated();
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
    return m_alertMonitor->firing();
}

void Console::poll()
{
    if (m_engine) {
        const bool hasFinished = m_engine->finished();
        m_engineSnapshot = m_engine->snapshot();
        if (hasFinished) {
            m_engine.reset();
            m_state = EngineState::Stopped;
        }
    }
    m_busSnapshot = m_monitor->snapshot();
    m_timeline.prepend(m_alertMonitor->takeEarlierSamples());
    m_timeline.observe(m_engineSnapshot, m_busSnapshot, now());
    for (const metrics::Alert &alert : m_alertMonitor->observe(m_engineSnapshot, m_busSnapshot))
        emit alerted(alert);
    if (std::vector<std::string> problems = m_alertMonitor->takeProblems(); !problems.empty())
        m_alertProblems = std::move(problems);
    m_busSnapshot.warnings.insert(m_busSnapshot.warnings.end(), m_alertProblems.begin(),
                                  m_alertProblems.end());
    const bool isIdle = !m_engine && !m_jobs->isBusy() && m_busSnapshot.readAt
                        && now() - *m_busSnapshot.readAt > 2 * busyInterval;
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
