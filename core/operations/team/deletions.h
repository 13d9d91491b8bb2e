#pragma once

#include "core/engine/dedupe/ledger/ledger.h"
#include "core/operations/deadletters/history/changes.h"
#include "core/project/project.h"

#include <stop_token>

namespace weir::workspace {
class Workspace;
}

namespace weir::feeds {

/// Approves or refuses the deletions that an arrival holds, and records that in the history. It
/// returns once the stage's input has the decision. A production profile needs the process's name
/// in `confirmation`.
Result<> decideDeletions(const workspace::Workspace &workspace,
                         const project::DedupeSettings &stage, const ledger::Arrival &arrival,
                         bool approves, const std::string &confirmation,
                         const std::stop_token &stop, const deadletters::Remark &remark = {});

/// "Approve the deletion of 3 of 20 keys of Parts"
std::string describeDecision(const ledger::Arrival &arrival, bool approves);

} // namespace weir::feeds
