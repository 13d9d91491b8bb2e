#pragma once

#include "core/engine/stage/stage.h"
#include "core/project/workspace/workspace.h"

namespace weir::engine {

class Supervisor;

/// Runs a project's stages, each on its own thread. No call waits, except `stopAndWait`,
/// `waitForChange` and the destructor.
class Engine
{
public:
    struct Options
    {
        std::vector<std::string> only; ///< Names of stages; empty means all.
        bool detectsIdle = false;
        Milliseconds firstConnectTimeout = Milliseconds::max();
        StepObserver observer;
        std::map<std::string, Tuning> tunings; ///< In place of what the project says.
    };

    static Result<std::unique_ptr<Engine>>
    start(std::shared_ptr<const workspace::Workspace> workspace, const Options &options);
    ~Engine();

    /// A paused stage holds no locks.
    void setPaused(bool paused);
    bool isPaused() const { return m_controls.paused; }
    void tune(const std::string &stage, const Tuning &tuning);
    void requestStop();
    void stopAndWait();
    bool finished() const;
    /// Every input is empty, locked messages included, but for those of consumers that have paused
    /// themselves. Needs `detectsIdle`.
    bool isIdle() const;
    /// Gives whether a stage has connected, lost its connection, paused, ended or found its input
    /// empty since the last call, and waits for that. For one thread only.
    bool waitForChange(const std::stop_token &stop, Milliseconds timeout = std::chrono::hours(24));

    metrics::EngineSnapshot snapshot() const;

private:
    explicit Engine(std::shared_ptr<const workspace::Workspace> workspace);

    std::shared_ptr<const workspace::Workspace> m_workspace;
    Controls m_controls;
    std::vector<std::unique_ptr<Supervisor>> m_stages;
};

} // namespace weir::engine
