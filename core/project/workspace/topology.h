#pragma once

#include "core/bus/dialect/entity.h"
#include "core/bus/dialect/team_logs.h"
#include "core/support/result.h"

#include <functional>
#include <stop_token>

namespace weir::workspace {

class Workspace;

/// How the bus differs from the project.
struct TopologyPlan
{
    struct Difference
    {
        std::string path;
        std::string key; ///< As in the project file.
        std::string onBus;
        std::string inProject;
    };

    std::vector<dialect::EntitySettings> missing; ///< Each after those that it needs.
    std::vector<dialect::TeamLog> missingLogs;
    std::vector<Difference> differences;
    std::int64_t matching = 0;
    std::vector<std::string> notes; ///< On settings that have no effect on this bus.
};

/// Only reads. Fails if a name is a queue in one place and a topic in the other.
Result<TopologyPlan> planTopology(const Workspace &workspace, const std::stop_token &stop);
/// Only `missingLogs`, whatever the project is.
Result<TopologyPlan> planTeamLogs(const Workspace &workspace, const std::stop_token &stop);

/// Creates what is missing, and reports each. It changes and deletes nothing.
Result<> applyTopology(const Workspace &workspace, const TopologyPlan &plan,
                       const std::function<void(const dialect::EntitySettings &)> &created,
                       const std::stop_token &stop);
/// Apart from that, since all else works without them.
Result<> createTeamLogs(const Workspace &workspace, const TopologyPlan &plan,
                        const std::function<void(const dialect::TeamLog &)> &created,
                        const std::stop_token &stop);

} // namespace weir::workspace
