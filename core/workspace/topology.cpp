#include "core/workspace/topology.h"

#include "core/base/text.h"
#include "core/bus/administration.h"
#include "core/bus/backoff.h"
#include "core/workspace/looking.h"
#include "core/workspace/workspace.h"
#include <map>

namespace weir::workspace {
namespace {

using dialect::EntityKind;
using dialect::EntitySettings;
using Index = std::map<std::string, EntitySettings>;

std::map<std::string, std::string> settingsOf(const EntitySettings &entity)
{
    const auto path = [](const std::string &text) {
        return text.empty() ? "none" : caseFolded(text);
    };
    std::map<std::string, std::string> settings;
    if (entity.kind != EntityKind::Topic)
        settings = {{"max_deliveries", std::to_string(entity.maxDeliveries)},
                    {"lock_seconds", std::to_string(entity.lockDuration.count())},
                    {"sessions", entity.requiresSession ? "true" : "false"},
                    {"forward_to", path(entity.forwardTo)},
                    {"forward_dead_letters_to", path(entity.forwardDeadLettersTo)}};
    if (entity.kind == EntityKind::Subscription) {
        settings["filter"] = entity.filter.empty() ? "1=1" : entity.filter;
    } else {
        settings["duplicate_window_seconds"] = std::to_string(entity.duplicateWindow.count());
        settings["max_message_kilobytes"] = std::to_string(entity.maxMessageKilobytes);
    }
    return settings;
}

void compare(EntitySettings onBus, const EntitySettings &wanted, TopologyPlan &plan)
{
    // A tier that takes larger messages than the project needs is no difference.
    onBus.maxMessageKilobytes = std::min(onBus.maxMessageKilobytes, wanted.maxMessageKilobytes);
    const auto actual = settingsOf(onBus);
    const std::size_t before = plan.differences.size();
    for (const auto &[key, value] : settingsOf(wanted)) {
        if (actual.at(key) != value)
            plan.differences.push_back({wanted.path, key, actual.at(key), value});
    }
    plan.matching += plan.differences.size() == before ? 1 : 0;
}

// The bus refuses to forward to what it does not have yet.
void moveInOrder(const std::string &path, Index &missing, std::vector<EntitySettings> &ordered)
{
    auto entry = missing.extract(caseFolded(path));
    if (!entry)
        return;
    const EntitySettings &entity = entry.mapped();
    for (const std::string &needed :
         {dialect::topLevelEntity(path), entity.forwardTo, entity.forwardDeadLettersTo})
        moveInOrder(needed, missing, ordered);
    ordered.push_back(entity);
}

Result<std::string> readFilter(const Workspace &workspace, bus::Administration &administration,
                               const std::string &subscription)
{
    WEIR_ASSIGN(const dialect::Endpoint endpoint, workspace.endpoint());
    WEIR_ASSIGN(const std::vector<dialect::Rule> rules,
                administration.rules(endpoint, subscription));
    std::vector<std::string> filters;
    filters.reserve(rules.size());
    for (const dialect::Rule &rule : rules)
        filters.push_back(rule.filter);
    return rules.empty() ? "no rule, so it gets nothing" : joined(filters, " OR ");
}

} // namespace

Result<TopologyPlan> planTopology(const Workspace &workspace, const std::stop_token &stop)
{
    WEIR_ASSIGN(const std::vector<dialect::EntityStatus> entities, readEntities(workspace, stop));
    Index present;
    for (const dialect::EntityStatus &entity : entities)
        present[caseFolded(entity.settings.path)] = entity.settings;

    TopologyPlan plan;
    Index missing;
    bus::Administration administration(stop);
    for (const EntitySettings &wanted : workspace.project().topology()) {
        const auto found = present.find(caseFolded(wanted.path));
        if (found == present.end()) {
            missing[caseFolded(wanted.path)] = wanted;
            continue;
        }
        EntitySettings &onBus = found->second;
        if (onBus.kind != wanted.kind)
            return fail(ErrorKind::Refused,
                        "The bus has {} as a {}. Give it another name in the project.", wanted.path,
                        onBus.kind == EntityKind::Topic ? "topic" : "queue");
        if (onBus.kind == EntityKind::Subscription) {
            WEIR_ASSIGN(onBus.filter, bus::withRetries(stop, [&] {
                            return readFilter(workspace, administration, onBus.path);
                        }));
        }
        compare(onBus, wanted, plan);
    }
    while (!missing.empty())
        moveInOrder(std::string(missing.begin()->second.path), missing, plan.missing);
    return plan;
}

Result<> applyTopology(const Workspace &workspace, const TopologyPlan &plan,
                       const std::function<void(const EntitySettings &)> &created,
                       const std::stop_token &stop)
{
    bus::Administration administration(stop);
    for (const EntitySettings &entity : plan.missing) {
        // No retry: after a lost answer only a new plan can tell what exists.
        WEIR_ASSIGN(const dialect::Endpoint endpoint, workspace.endpoint());
        WEIR_TRY(administration.create(endpoint, entity));
        created(entity);
    }
    return {};
}

} // namespace weir::workspace
