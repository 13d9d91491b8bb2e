#pragma once

#include "core/engine/dedupe/keys/key_access.h"
#include "core/engine/dedupe/ledger/ledger.h"

namespace weir::keys {

/// A stage's ledger, seen from a desk: this folder's, or that of the engine which runs the stage.
/// Where engines share a stage, it joins the parts that each has. `stage` is one of
/// `stagesInSight`. The workspace must outlive the reader.
Result<std::shared_ptr<ledger::Reader>> reachLedger(const workspace::Workspace &workspace,
                                                    const team::Crew &crew,
                                                    const project::DedupeSettings &stage,
                                                    const std::stop_token &stop);

/// From the workspace's own ledger. The arguments are untrusted.
Result<json::Node> answerAboutLedger(const workspace::Workspace &workspace, const std::string &verb,
                                     const json::Node &arguments);

} // namespace weir::keys
