#pragma once

#include "core/engine/dedupe/census.h"
#include "core/engine/dedupe/stage/custody.h"

namespace weir::engine {

/// Finds the keys that a whole snapshot lacks, and holds them for a person or puts an `Absence` for
/// each into the stage's input. Owned by the stage's thread, for the life of one connection.
class Deletions
{
public:
    Deletions(const Custody::Parts &parts, const workspace::Workspace &workspace,
              const project::DedupeSettings &settings)
        : m_parts(parts), m_workspace(workspace), m_settings(settings)
    {}

    bool isDue(bool isIdle) const;
    /// No batch may be under way. It may block for long.
    Result<> look();

private:
    Result<> advance(dedupe::Snapshot &snapshot, bool hasNews);
    Result<> conclude(dedupe::Snapshot &snapshot, const dedupe::Census &census);
    Result<> moveOn(dedupe::Snapshot &snapshot,
                    const std::function<void(dedupe::Snapshot &)> &change);
    Result<> sendAbsences(const dedupe::Snapshot &snapshot, const dedupe::Census &census);
    Result<std::vector<std::string>> envelopesOf(const std::vector<dedupe::Key> &keys);

    Custody::Parts m_parts;
    const workspace::Workspace &m_workspace;
    const project::DedupeSettings &m_settings;
    SteadyClock::time_point m_nextLook;
    SteadyClock::time_point m_notWhileBusyBefore;
    std::map<std::string, dedupe::Snapshot> m_incomplete; ///< As each process's last was found so.
};

} // namespace weir::engine
