#pragma once

#include "core/engine/metrics/alerts.h"
#include "core/engine/metrics/timeline.h"
#include "core/engine/oldest_messages.h"
#include "core/engine/stage/tuning.h"
#include "core/project/workspace/workspace.h"

#include <QTimer>

namespace weir::engine {
class BusMonitor;
class Engine;
} // namespace weir::engine

namespace weir::monitoring {
class AlertMonitor;
}

namespace weir::demo {
class OutputAudit;
class Traffic;
} // namespace weir::demo

namespace weir::ui {

class JobBoard;

/// The engine and the bus as the window sees them. GUI thread only; nothing but the destructor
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

    const engine::Tuning &tuning(const std::string &consumer) const
    {
        return m_tunings.at(consumer);
    }
    /// The change outlasts a restart of the engine.
    void tune(const std::string &consumer, const std::function<void(engine::Tuning &)> &change);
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

signals:
    /// Twice a second whatever the message rate, less often when idle, and after each change of
    /// state.
    void updated();
    void engineStarted();
    void alerted(const weir::metrics::Alert &alert);

private:
    void poll();
    void setState(EngineState state);

    std::shared_ptr<const workspace::Workspace> m_workspace;
    Mode m_mode;
    EngineState m_state = EngineState::Stopped;
    metrics::EngineSnapshot m_engineSnapshot;
    metrics::BusSnapshot m_busSnapshot;
    metrics::Timeline m_timeline;
    std::map<std::string, engine::Tuning> m_tunings;
    std::unique_ptr<engine::BusMonitor> m_monitor;
    std::unique_ptr<monitoring::AlertMonitor> m_alertMonitor;
    std::vector<std::string> m_alertProblems;
    std::unique_ptr<engine::Engine> m_engine;
    std::unique_ptr<demo::Traffic> m_traffic;
    std::unique_ptr<JobBoard> m_jobs;
    QTimer m_timer;
};

} // namespace weir::ui
