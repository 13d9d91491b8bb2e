#pragma once

#include "core/operations/deadletters/history/shared_entries.h"

#include <map>
#include <stop_token>

namespace weir::workspace {
class Workspace;
}

namespace weir::deadletters {

/// What this desk has heard from the others. The data folder keeps it, so that each entry costs
/// its credit once.
struct TeamView
{
    enum class Scope { NotesOnly, WithJobs };

    std::vector<JobRecord> jobs;            ///< Of other desks.
    std::map<std::string, CauseNote> notes; ///< By their keys, this desk's too.
    std::optional<Error> problem;           ///< Why the rest may be out of date.

    /// Tries the bus once, for what is new. Blocks.
    static TeamView read(const workspace::Workspace &workspace, Scope scope,
                         const std::stop_token &stop);

    /// A bus without the logs, or a user without the right, is no fault.
    bool hasFault() const;
    const CauseNote *noteOn(const dialect::Address &queue, const Cause &cause) const;
    /// A sentence for each job that is under way on the queue.
    std::vector<std::string> underWayOn(const dialect::Address &queue) const;
    /// With those sentences, since such a job may be the reason.
    Error explained(Error error, const dialect::Address &queue) const;
    /// `own` has the newest first, and so has the result.
    std::vector<JobRecord> mergedWith(std::vector<JobRecord> own, std::int64_t limit) const;
};

/// Sets the notes, or clears those without text, in this operator's name. Gives a sentence if they
/// stay at this desk alone. Blocks.
Result<std::string> saveCauseNotes(const workspace::Workspace &workspace,
                                   std::vector<CauseNote> &notes);

} // namespace weir::deadletters
