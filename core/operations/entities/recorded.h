#pragma once

#include "core/operations/deadletters/history/changes.h"
#include "core/project/workspace/topology.h"

// Changes to several entities. Each goes into the history as it is made, so that a run that fails
// halfway is on record too.
namespace weir::entities {

/// As `workspace::applyTopology`.
Result<> createMissing(const workspace::Workspace &workspace, const workspace::TopologyPlan &plan,
                       const std::function<void(const dialect::EntitySettings &)> &created,
                       const std::stop_token &stop, const deadletters::Remark &remark = {});
/// As `workspace::narrowRules`.
Result<> applyReplayRules(const workspace::Workspace &workspace,
                          const std::vector<std::string> &subscriptions,
                          const std::stop_token &stop, const deadletters::Remark &remark = {});

} // namespace weir::entities
