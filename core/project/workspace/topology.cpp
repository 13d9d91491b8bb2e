#include "core/project/workspace/topology.h"

#include "core/bus/catalog.h"
#include "core/project/workspace/workspace.h"
#include "core/support/retry.h"
#include "core/support/text.h"

namespace weir::workspace {
namespace {

using dialect::EntityKind;
using dialect::EntitySettings;
using Index = std::map<std::string, EntitySettings>;

void addDifferences(const std::string &path, const bus::Catalog::Comparison &both,
                    TopologyPlan &plan)
{
    const std::size_t before = plan.differences.size();
    for (const auto &[key, value] : both.wanted) {
        if (both.onBus.at(key) != value)
            plan.differences.push_back({path, key, both.onBus.at(key), value});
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

Result<> addMissingLogs(bus::Catalog &catalog, TopologyPlan &plan)
{
    for (const dialect::TeamLog &log : dialect::teamLogs) {
        const Result<dialect::EntityStatus> found = catalog.entity(log.path);
        if (!found && found.error().kind != ErrorKind::NotFound)
            return Failure(found.error());
        if (!found)
            plan.missingLogs.push_back(log);
    }
    return {};
}

Result<TopologyPlan> plan(bus::Catalog &catalog)
{
    TopologyPlan result;
    WEIR_ASSIGN(const std::vector<EntitySettings> declared, catalog.wanted(result.notes));
    WEIR_ASSIGN(const std::vector<dialect::EntityStatus> entities, catalog.entities());
    Index present;
    for (const dialect::EntityStatus &entity : entities)
        present[caseFolded(entity.settings.path)] = entity.settings;

    Index missing;
    for (const EntitySettings &wanted : declared) {
        const auto found = present.find(caseFolded(wanted.path));
        if (found == present.end()) {
            missing[caseFolded(wanted.path)] = wanted;
            continue;
        }
        if (found->second.kind != wanted.kind)
            return fail(ErrorKind::Refused,
                        "The bus has {} as a {}. Give it another name in the project.", wanted.path,
                        found->second.kind == EntityKind::Topic ? "topic" : "queue");
        WEIR_ASSIGN(const bus::Catalog::Comparison both, catalog.compare(found->second, wanted));
        addDifferences(wanted.path, both, result);
    }
    while (!missing.empty())
        moveInOrder(std::string(missing.begin()->second.path), missing, result.missing);
    if (const Result<> looked = addMissingLogs(catalog, result); !looked)
        result.notes.push_back("It is not known whether the bus has the team's logs. "
                               + looked.error().message);
    return result;
}

} // namespace

Result<TopologyPlan> planTopology(const Workspace &workspace, const std::stop_token &stop)
{
    WEIR_ASSIGN(const auto catalog, workspace.catalog(stop));
    return withRetries(stop, [&] { return plan(*catalog); });
}

Result<TopologyPlan> planTeamLogs(const Workspace &workspace, const std::stop_token &stop)
{
    WEIR_ASSIGN(const auto catalog, workspace.catalog(stop));
    return withRetries(stop, [&]() -> Result<TopologyPlan> {
        TopologyPlan logsAlone;
        WEIR_TRY(addMissingLogs(*catalog, logsAlone));
        return logsAlone;
    });
}

Result<> applyTopology(const Workspace &workspace, const TopologyPlan &plan,
                       const std::function<void(const EntitySettings &)> &created,
                       const std::stop_token &stop)
{
    WEIR_TRY(workspace.checkProjectChosen());
    WEIR_ASSIGN(const auto catalog, workspace.catalog(stop));
    for (const EntitySettings &entity : plan.missing) {
        // No retry: after a lost answer only a new plan can tell what exists.
        WEIR_TRY(catalog->create(entity));
        created(entity);
    }
    return {};
}

Result<> createTeamLogs(const Workspace &workspace, const TopologyPlan &plan,
                        const std::function<void(const dialect::TeamLog &)> &created,
                        const std::stop_token &stop)
{
    WEIR_ASSIGN(const auto catalog, workspace.catalog(stop));
    for (const dialect::TeamLog &log : plan.missingLogs) {
        WEIR_TRY(catalog->createLog(log));
        created(log);
    }
    return {};
}

} // namespace weir::workspace
