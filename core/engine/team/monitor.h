#pragma once

#include "core/engine/team/engine_report.h"
#include "core/support/threads/guarded.h"
#include "core/support/threads/worker.h"

namespace weir::workspace {
class Workspace;
}

namespace weir::team {

/// Follows the engines of a bus, on a thread of its own. It consumes nothing, and only its
/// destructor waits.
class Monitor
{
public:
    struct Sight
    {
        std::vector<EngineReport> engines;
        std::optional<Error> problem; ///< Of the last look; the engines are then from before.
    };

    /// `onEngines` is called on the monitor's thread, after each look that has found any.
    Monitor(std::shared_ptr<const workspace::Workspace> workspace, std::function<void()> onEngines);

    /// Empty if it has not looked since the last call.
    std::optional<Sight> take();
    /// Looks at once, and twice more, since an engine reports a change out of turn.
    void refreshSoon() { m_looksWanted = 3; }

private:
    void run(const std::stop_token &stop);

    std::shared_ptr<const workspace::Workspace> m_workspace;
    std::function<void()> m_onEngines;
    Guarded<std::optional<Sight>> m_sight;
    std::atomic<int> m_looksWanted = 0;
    Worker m_worker;
};

} // namespace weir::team
