#include "core/operations/entities/recorded.h"

#include "core/project/workspace/editing.h"
#include "core/project/workspace/workspace.h"

namespace weir::entities {

Result<> createMissing(const workspace::Workspace &workspace, const workspace::TopologyPlan &plan,
                       const std::function<void(const dialect::EntitySettings &)> &created,
                       const std::stop_token &stop, const deadletters::Remark &remark)
{
    deadletters::ChangeRecorder recorder(workspace, remark);
    Result<> recorded;
    const auto record = [&](const dialect::EntitySettings &entity) {
        created(entity);
        if (recorded)
            recorded = recorder.record(entity.path, "Create " + entity.path,
                                       "From the project " + workspace.project().name);
    };
    WEIR_TRY(workspace::applyTopology(workspace, plan, record, stop));
    return recorded;
}

Result<> applyReplayRules(const workspace::Workspace &workspace,
                          const std::vector<std::string> &subscriptions,
                          const std::stop_token &stop, const deadletters::Remark &remark)
{
    deadletters::ChangeRecorder recorder(workspace, remark);
    const auto record = [&recorder](const workspace::RuleChange &change) {
        return recorder.record(
            change.subscription,
            fmt::format("Change the rule {} of {}", change.rule.name, change.subscription),
            fmt::format("{} (was {})", change.rule.filter, change.oldFilter));
    };
    return workspace::narrowRules(workspace, subscriptions, record, stop);
}

} // namespace weir::entities
