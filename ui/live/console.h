#pragma once

#include "core/engine/metrics/alerts.h"
#include "core/engine/metrics/timeline.h"
#include "core/engine/oldest_messages.h"
#include "core/engine/stage/tuning.h"
#include "core/engine/team/figures.h"
#include "core/project/workspace/workspace.h"

#include <QTimer>

namespace weir::engine {
class BusMonitor;
class Engine;
} // namespace weir::engine

namespace weir::monitoring {
class AlertMonitor;
}

namespace weir::team {
class Monitor;
}

namespace weir::demo {
class OutputAudit;
class Traffic;
} // namespace weir::demo

namespace weir::ui {

class JobBoard;

/// The engines and the bus as the window sees them. GUI thread only; nothing but the destructor
/// waits.
class Console : public QObject
{
    Q_OBJECT

public:
    enum class Mode { Live, Demo };
    enum class EngineState { Stopped, Running, Paused, Stopping };

    /// Only a demo starts the engine unasked.
    Console(std::shared_ptr<const workspace::Workspace> workspace, Mode mode);
    ~Console() override;

    const std::shared_ptr<const workspace::Workspace> &workspace() const { return m_workspace; }
    bool isDemo() const { return m_mode == Mode::Demo; }

    /// The chosen one, joined with the stages of the engines elsewhere. Without a chosen one on a
    /// real bus, those alone. References into it last until `projectChanged`.
    const project::Project &project() const { return m_project; }

    /// Of the window's own engine, like the calls that follow.
    EngineState engineState() const { return m_state; }
    /// Also resumes.
    void start();
    void pause();
    void stop();
    void refreshCounts();
    /// Peeks cost credits, so ages are found only while they are on show.
    void measureOldest(bool isOn);
    engine::OldestMessages oldestMessages() const;
    JobBoard &jobs() const { return *m_jobs; }

    /// The stage must be one of the workspace's own project.
    const engine::Tuning &tuning(const std::string &stage) const { return m_tunings.at(stage); }
    bool canTune(const std::string &stage) const { return m_tunings.contains(stage); }
    /// The change outlasts a restart of the engine.
    void tune(const std::string &stage, const std::function<void(engine::Tuning &)> &change);
    /// After its saved pause has been lifted on the disk.
    void release(const std::string &stage);
    /// Only a demo has one.
    demo::OutputAudit &demoAudit();

    /// Of the current run, or else of the last.
    const metrics::EngineSnapshot &engine() const { return m_engineSnapshot; }
    const metrics::BusSnapshot &bus() const { return m_busSnapshot; }
    const metrics::Timeline &timeline() const { return m_timeline; }
    /// Until the broker has said what it is, the least that any has.
    const bus::Capabilities &capabilities() const { return m_workspace->capabilities(); }
    /// The bus's, or while it cannot be listed, the connection string's or the project's.
    std::vector<dialect::EntityStatus> knownEntities() const;
    std::vector<metrics::Alert> firingAlerts() const;

    /// All but the window's own, the oldest first. References last until the next `updated`.
    const std::vector<team::EngineReport> &remoteEngines() const { return m_teamFigures.engines(); }
    const team::Figures &teamFigures() const { return m_teamFigures; }
    bool isOwnEngine(const std::string &id) const { return m_ownIds.contains(id); }
    /// Why they cannot be seen just now. `team::isUnavailable` tells a bus without the logs.
    const std::optional<Error> &teamProblem() const { return m_teamProblem; }
    /// Why other desks cannot see the window's own engine.
    std::optional<Error> ownTeamProblem() const;
    void refreshEngines();

    /// Whose figures Overview shows.
    struct Scope
    {
        enum class Kind { All, Own, Remote };

        Kind kind = Kind::All;
        std::string id; ///< Of a remote engine.
    };
    /// It falls back to all when the engine is gone.
    const Scope &scope() const { return m_scope; }
    void setScope(Scope scope);
    const metrics::EngineSnapshot &shownStages() const { return m_shownStages; }
    const metrics::Timeline &shownTimeline() const;
    /// Of a consumer in `project`, on each engine.
    int shownConcurrency(const std::string &consumer) const;

signals:
    /// Twice a second whatever the message rate, less often when idle, and after each change of
    /// state.
    void updated();
    void engineStarted();
    void projectChanged();
    void alerted(const weir::metrics::Alert &alert);

private:
    void poll();
    void hearTeam();
    bool updateProject();
    void updateShownStages();
    void setState(EngineState state);

    std::shared_ptr<const workspace::Workspace> m_workspace;
    Mode m_mode;
    project::Project m_project;
    EngineState m_state = EngineState::Stopped;
    metrics::EngineSnapshot m_engineSnapshot;
    metrics::BusSnapshot m_busSnapshot;
    metrics::Timeline m_timeline;
    std::map<std::string, engine::Tuning> m_tunings;
    std::unique_ptr<engine::BusMonitor> m_monitor;
    std::unique_ptr<monitoring::AlertMonitor> m_alertMonitor;
    std::vector<std::string> m_alertProblems;
    team::Figures m_teamFigures;
    std::optional<Error> m_teamProblem;
    std::set<std::string> m_ownIds; ///< One for each start.
    Scope m_scope;
    metrics::EngineSnapshot m_shownStages;
    std::unique_ptr<team::Monitor> m_teamMonitor; ///< The demo has none.
    std::unique_ptr<engine::Engine> m_engine;
    std::unique_ptr<demo::Traffic> m_traffic;
    std::unique_ptr<JobBoard> m_jobs;
    QTimer m_timer;
};

} // namespace weir::ui
