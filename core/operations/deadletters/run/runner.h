#pragma once

#include "core/bus/batcher.h"
#include "core/operations/deadletters/plan/preview.h"
#include "core/support/threads/guarded.h"

#include <atomic>

namespace weir::deadletters {

struct JobStatus
{
    enum class Phase { Preparing, Working, Trial, WaitingForLocks, Reconnecting, Paused, Ended };

    JobRecord job; ///< Its id is 0 until it is in the journal.
    Phase phase = Phase::Preparing;
    /// Once it has ended: how long this run took, without the scan and the preview.
    SteadyClock::duration movingTime{};
    std::string sharingProblem; ///< Once it has ended: why other desks may not see it.
};

/// "Watching the trial"
std::string nameOf(JobStatus::Phase phase);

/// What a running job shares with other threads.
struct JobControl
{
    Guarded<bool> isPaused;
    std::atomic<bool> isShuttingDown = false; ///< A stop then interrupts the job, and is no cancel.
    Guarded<JobStatus> status;
    bus::StepObserver observer;
};

// These block until the job has ended, and a stop request cancels it. They fail unless every
// message was done or skipped; the status says how far the job got.
Result<> runJob(const workspace::Workspace &workspace, Preview preview, JobControl &control,
                const std::stop_token &stop);
/// `pace` takes the place of the job's own.
Result<> resumeJob(const workspace::Workspace &workspace, std::int64_t id,
                   const std::optional<Pace> &pace, JobControl &control,
                   const std::stop_token &stop, const std::string &operatorNote = {},
                   bool acceptsUnchecked = false);

} // namespace weir::deadletters
