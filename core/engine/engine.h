#pragma once

#include "core/engine/metrics/alerts.h"
#include "core/engine/stage/stage.h"
#include "core/project/workspace/workspace.h"

namespace weir::engine {

class Supervisor;
class TeamAgent;
struct FolderContext;
struct Membership;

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
        /// It reports to desks, obeys them, and stands by for other engines, if the bus has the
        /// logs.
        bool joinsTeam = false;
        /// From `handOver`, to go on as the same engine.
        std::shared_ptr<Membership> membership;
        /// It gets a thread for each of the project's feeds. Without it no folder is watched.
        std::function<void(FolderContext &, const std::stop_token &)> watchFolder;
    };

    static Result<std::unique_ptr<Engine>>
    start(std::shared_ptr<const workspace::Workspace> workspace, const Options &options);
    /// Finds what would keep it from starting, as far as that shows without the bus.
    static Result<> check(const workspace::Workspace &workspace, const Options &options);
    ~Engine();

    /// A paused stage holds no locks.
    void setPaused(bool paused);
    bool isPaused() const { return m_controls.paused; }
    void tune(const std::string &stage, const std::function<void(Tuning &)> &change);
    void setHold(const std::string &stage, const Hold &hold);
    void requestStop();
    void stopAndWait();
    /// As `stopAndWait`, but the team is not told, so no standby takes over from its successor.
    std::shared_ptr<Membership> handOver();
    bool finished() const;
    bool haveStagesFinished() const;
    /// Every input is empty, locked messages included, but for those of consumers that have paused
    /// themselves and of stages that the team keeps back, and so is every watched folder. Needs
    /// `detectsIdle`.
    bool isIdle() const;
    /// Gives whether a stage has connected, lost its connection, paused, ended or found its input
    /// empty since the last call, and waits for that. For one thread only.
    bool waitForChange(const std::stop_token &stop, Milliseconds timeout = std::chrono::hours(24));

    metrics::EngineSnapshot snapshot() const;
    /// As its heartbeats give it; empty outside a team.
    std::string id() const;
    /// Why desks cannot see or steer it just now. `team::isUnavailable` tells a bus without the
    /// logs.
    std::optional<Error> teamProblem() const;
    /// Those in the control log that were malformed or stale.
    std::int64_t ignoredNotes() const;
    /// Of those that fire, its heartbeats tell desks the ones about feeds.
    void shareAlerts(std::vector<metrics::Alert> firing) { m_alerts.set(std::move(firing)); }
    std::vector<metrics::Alert> sharedAlerts() const { return m_alerts.copy(); }

private:
    struct Folder;

    explicit Engine(std::shared_ptr<const workspace::Workspace> workspace);
    void watch(const project::FeedSettings &feed, const Options &options);

    std::shared_ptr<const workspace::Workspace> m_workspace;
    Controls m_controls;
    Guarded<std::vector<metrics::Alert>> m_alerts;
    std::vector<std::unique_ptr<Supervisor>> m_stages;
    std::vector<std::unique_ptr<Folder>> m_folders;
    std::unique_ptr<TeamAgent> m_agent;
};

} // namespace weir::engine
