#pragma once

#include "core/engine/metrics/snapshot.h"
#include "core/engine/oldest_messages.h"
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
    /// While it is on, each reading is followed by a peek into a few entities.
    void measureOldest(bool isOn) { m_measuresOldest = isOn; }
    OldestMessages oldest() const { return m_oldest.copy(); }

private:
    void run(const std::stop_token &stop);

    std::shared_ptr<const workspace::Workspace> m_workspace;
    Guarded<metrics::BusSnapshot> m_snapshot;
    Guarded<bool> m_refreshWanted;
    std::atomic<bool> m_measuresOldest = false;
    Guarded<OldestMessages> m_oldest;
    Worker m_worker;
};

} // namespace weir::engine
