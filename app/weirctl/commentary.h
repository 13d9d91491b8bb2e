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

    const monitoring::AlertMonitor &alertMonitor() const { return m_alertMonitor; }
    /// Also once more at the end, so that the last counts are kept.
    void monitor(const metrics::EngineSnapshot &snapshot);

    void update(const metrics::EngineSnapshot &snapshot);
    void wipe() { m_bar.wipe(); }

private:
    struct Said
    {
        std::string state;
        std::string failure;
        SteadyClock::time_point nextFailure;
        Timestamp resendingSince;
        bool seesLockedMessages = true;
    };

    void mentionState(const metrics::StageStatus &stage);
    void mentionInDoubt(const metrics::StageStatus &stage);
    void mentionFailure(const metrics::StageStatus &stage);
    void say(const metrics::StageStatus &stage, const std::string &note);
    std::int64_t backlog(const metrics::EngineSnapshot &snapshot);

    const project::Project &m_project;
    bool m_hasEnd;
    monitoring::AlertMonitor m_alertMonitor;
    SteadyClock::time_point m_nextMonitoring;
    metrics::BusSnapshot m_bus;
    ProgressBar m_bar{"Running"};
    std::optional<engine::BusMonitor> m_monitor;
    std::map<std::string, Said> m_said;
    std::optional<Timestamp> m_countedAt;
    std::int64_t m_expected = 0;
};

} // namespace weir::app
