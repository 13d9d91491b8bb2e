#pragma once

#include "core/engine/team/engine_report.h"

#include <stop_token>

namespace weir::workspace {
class Workspace;
}

namespace weir::team {

/// The engines that may have state: those that run, and those that ran.
struct Crew
{
    bool hasLogs = false;
    std::vector<EngineReport> engines;
    std::string denial; ///< If the bus would not even say whether it has the logs.

    /// As `outlineOf`, but also of engines that have ended, which come last.
    project::Project outline() const;
};

/// A look that is no older than `maxAge`; that a bus has no logs is remembered for half a minute.
/// It reads the history only if no engine runs, or none runs some stage of the project. Any thread
/// may call it. Blocks, and tries only once.
Result<Crew> lookAtCrew(const workspace::Workspace &workspace, const std::stop_token &stop,
                        Milliseconds maxAge = {});

/// "the engine user@host, in /var/lib/weir"
std::string describe(const EngineReport &engine);
/// "the engine …, which stopped at …"
std::string describeAbsent(const EngineReport &engine);

} // namespace weir::team
