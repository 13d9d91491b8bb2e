#include "core/operations/entities/recorded.h"

#include "core/operations/deadletters/history/changes.h"
#include "core/project/workspace/editing.h"
#include "core/project/workspace/workspace.h"

namespace weir::entities {

Result<> createMissing(const workspace::Workspace &workspace, const workspace::TopologyPlan &plan,
                       const std::function<void(const dialect::EntitySettings &)> &created,
                       const std::stop_token &stop)
{
    Result<> recorded;
    const auto record = [&](const dialect::EntitySettings &entity) {
        created(entity);
        if (recorded)
            recorded =
                deadletters::recordChange({}, workspace, entity.path, "Create " + entity.path,
                                          "From the project " + workspace.project().name);
    };
    WEIR_TRY(workspace::applyTopology(workspace, plan, record, stop));
    return recorded;
}

Result<> applyReplayRules(const workspace::Workspace &workspace,
                          const std::vector<std::string> &subscriptions,
                          const std::stop_token &stop)
{
    const auto record = [&workspace](const workspace::RuleChange &change) {
        return deadletters::recordChange(
            {}, workspace, change.subscription,
            fmt::format("Change the rule {} of {}", change.rule.name, change.subscription),
            fmt::format("{} (was {})", change.rule.filter, change.oldFilter));
    };
    return workspace::narrowRules(workspace, subscriptions, record, stop);
}

} // namespace weir::entities
