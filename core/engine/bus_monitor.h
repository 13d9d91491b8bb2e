#pragma once

#include "core/engine/metrics/snapshot.h"
#include "core/project/workspace/workspace.h"
#include "core/support/threads/guarded.h"
#include "core/support/threads/worker.h"

#include <atomic>

namespace weir::engine {

/// Reads the bus's counts again and again, on a thread of its own. It consumes nothing.
class BusMonitor
{
public:
    explicit BusMonitor(std::shared_ptr<const workspace::Workspace> workspace);

    /// Counts that are long overdue come with a problem, as after a failed reading.
    metrics::BusSnapshot snapshot() const;
    void refreshSoon() { m_refreshWanted.set(true); }

private:
    void run(const std::stop_token &stop);

    std::shared_ptr<const workspace::Workspace> m_workspace;
    Guarded<metrics::BusSnapshot> m_snapshot;
    Guarded<bool> m_refreshWanted;
    Worker m_worker;
};

} // namespace weir::engine
