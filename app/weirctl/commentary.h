#pragma once

#include "app/weirctl/command.h"
#include "app/weirctl/terminal.h"
#include "core/engine/bus_monitor.h"
#include "core/operations/monitoring/alert_monitor.h"

namespace weir::app {

/// Tells the operator, on standard error, what the engine is doing.
class Commentary
{
public:
    Commentary(const Invocation &invocation, const RunArguments &arguments);

    monitoring::AlertMonitor &alertMonitor() { return m_alertMonitor; }
    /// Also once more at the end, so that the last counts are kept.
    void monitor(const metrics::EngineSnapshot &snapshot);

    void update(const metrics::EngineSnapshot &snapshot);
    /// Says why desks cannot see the engine, once.
    void mentionTeamProblem(const std::optional<Error> &problem,
                            const metrics::EngineSnapshot &snapshot);
    /// Goes on with another engine, after those that have settled so many messages.
    void follow(std::shared_ptr<const workspace::Workspace> workspace, std::int64_t settledEarlier);
    void say(const std::string &note);
    void wipe() { m_bar.wipe(); }

private:
    struct Said
    {
        std::string state;
        std::string pausedBy;
        std::string standsByFor;
        std::string failure;
        SteadyClock::time_point nextFailure;
        Timestamp resendingSince;
        bool seesLockedMessages = true;
        std::map<std::string, std::string> warnings;
    };

    struct SaidOfFolder
    {
        std::int64_t files = 0;
        std::string note;
    };

    void startCounting();
    void mentionFiles(const metrics::FolderStatus &folder);
    void mentionHold(const metrics::StageStatus &stage);
    void mentionState(const metrics::StageStatus &stage);
    void mentionInDoubt(const metrics::StageStatus &stage);
    void mentionWarnings(const metrics::StageStatus &stage);
    void mentionFailure(const metrics::StageStatus &stage);
    void say(const metrics::StageStatus &stage, const std::string &note);
    std::int64_t backlog(const metrics::EngineSnapshot &snapshot);

    std::shared_ptr<const workspace::Workspace> m_workspace;
    bool m_hasEnd;
    bool m_servesMetrics;
    monitoring::AlertMonitor m_alertMonitor;
    SteadyClock::time_point m_nextMonitoring;
    metrics::BusSnapshot m_bus;
    ProgressBar m_bar{"Running"};
    std::optional<engine::BusMonitor> m_monitor;
    std::map<std::string, Said> m_said;
    std::map<std::string, SaidOfFolder> m_saidOfFolders;
    std::optional<Timestamp> m_countedAt;
    std::int64_t m_expected = 0;
    std::int64_t m_settledEarlier = 0;
    std::optional<SteadyClock::time_point> m_unseenSince;
    bool m_hasSaidUnseen = false;
};

} // namespace weir::app
