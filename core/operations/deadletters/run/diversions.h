#pragma once

#include "core/operations/deadletters/run/queue_peeker.h"

namespace weir::deadletters {

/// A commit does not prove arrival: what the destination cannot take is set aside in the source's
/// transfer dead-letter queue. This looks for a job's copies there. Owned by the job's thread.
class Diversions
{
public:
    Diversions(QueuePeeker &peeker, JobProgress &jobProgress);

    /// Call it before any copy is sent. Without it, nothing is ever found.
    void watch(bool isResumed);
    /// Whether the queue has changed since the last `check`. It looks once a second at most.
    bool hasNews();
    /// Marks the items whose copies are there, and fails if there are any. Nothing may be under
    /// way.
    Result<> check();

private:
    QueuePeeker &m_peeker;
    JobProgress &m_progress;
    std::string m_queue;
    bool m_isWatching = false;
    std::size_t m_checked = 0;
    SteadyClock::time_point m_nextLook;
};

} // namespace weir::deadletters
