#include "core/project/workspace/topology.h"

#include "app/weirctl/command.h"
#include "app/weirctl/terminal.h"
#include "core/operations/entities/recorded.h"
#include "core/project/workspace/topology_export.h"
#include "core/support/text.h"

namespace weir::app {
namespace {

using json::Node;
using workspace::TopologyPlan;

std::string nameOf(const dialect::EntitySettings &entity)
{
    return fmt::format("{} {}",
                       std::array{"queue", "topic", "subscription"}.at(std::size_t(entity.kind)),
                       entity.path);
}

std::string nameOf(const dialect::TeamLog &log)
{
    return fmt::format("team's log {}", log.path);
}

/// So many of what was missing have been created.
struct Created
{
    std::size_t entities = 0;
    std::size_t logs = 0;
};

Result<TopologyPlan> planFor(const Invocation &invocation, const TopologyArguments &arguments)
{
    const workspace::Workspace &workspace = *invocation.workspace;
    if (arguments.teamOnly)
        return planTeamLogs(workspace, invocation.stop);
    if (const Result<> chosen = workspace.checkProjectChosen(); !chosen && !arguments.dryRun)
        return fail(chosen.error().kind, "{} For the team's logs alone, add --team-only.",
                    chosen.error().message);
    WEIR_ASSIGN(TopologyPlan plan, planTopology(workspace, invocation.stop));
    if (arguments.withoutTeam)
        plan.missingLogs.clear();
    return plan;
}

Node toJson(const TopologyPlan &plan, const Created &created)
{
    std::array lists{Node::array(), Node::array()};
    for (std::size_t i = 0; i < plan.missing.size(); ++i)
        lists[i < created.entities ? 0 : 1].add({}, plan.missing[i].path);
    std::array logs{Node::array(), Node::array()};
    for (std::size_t i = 0; i < plan.missingLogs.size(); ++i)
        logs[i < created.logs ? 0 : 1].add({}, plan.missingLogs[i].path);
    Node differences = Node::array();
    for (const auto &[path, key, onBus, inProject] : plan.differences)
        differences.add({}, Node::object()
                                .add("path", path)
                                .add("key", key)
                                .add("bus", onBus)
                                .add("project", inProject));
    return Node::object()
        .add("created", lists[0])
        .add("missing", lists[1])
        .add("differences", differences)
        .add("matching", plan.matching)
        .add("team_created", logs[0])
        .add("team_missing", logs[1]);
}

void printRest(const TopologyPlan &plan, const Created &created, const TopologyArguments &arguments)
{
    const char *lead = arguments.dryRun ? "Would create the " : "Did not create the ";
    for (std::size_t i = created.entities; i < plan.missing.size(); ++i)
        printLine(lead + nameOf(plan.missing[i]));
    for (std::size_t i = created.logs; i < plan.missingLogs.size(); ++i)
        printLine(lead + nameOf(plan.missingLogs[i]));
    for (const auto &[path, key, onBus, inProject] : plan.differences)
        printLine(fmt::format("{} differs in {}\n  bus:     {}\n  project: {}", path, key,
                              oneLine(onBus, 2000), oneLine(inProject, 2000)));
    if (!plan.differences.empty())
        printLine("What exists is never changed. Change it on the bus, or in the project.");
    else if (!arguments.teamOnly && plan.missing.empty())
        printLine("The bus has all that the project declares.");
    else if (arguments.teamOnly && plan.missingLogs.empty())
        printLine("The bus has the team's logs.");
}

} // namespace

Result<> applyTopologyCommand(const Invocation &invocation, const TopologyArguments &arguments)
{
    const workspace::Workspace &workspace = *invocation.workspace;
    WEIR_ASSIGN(const TopologyPlan plan, planFor(invocation, arguments));
    printWarnings(plan.notes);
    Created created;
    Result<> outcome;
    if (!arguments.dryRun && !(plan.missing.empty() && plan.missingLogs.empty())) {
        WEIR_TRY(confirmChange(invocation, {}));
        const auto report = [&invocation](std::size_t &count, const auto &made) {
            ++count;
            if (!invocation.json)
                printLine("Created the " + nameOf(made));
        };
        if (!plan.missing.empty())
            outcome = entities::createMissing(
                workspace, plan, [&](const auto &entity) { report(created.entities, entity); },
                invocation.stop, invocation.remark);
        if (outcome && !plan.missingLogs.empty()) {
            outcome = createTeamLogs(
                workspace, plan, [&](const auto &log) { report(created.logs, log); },
                invocation.stop);
            if (!outcome && !arguments.teamOnly)
                outcome.error().message += " Only the team's logs are missing, and stages run "
                                           "without them. --without-team leaves them out.";
        }
    }
    if (invocation.json)
        printJson(toJson(plan, created));
    else
        printRest(plan, created, arguments);
    return outcome;
}

Result<> exportTopologyCommand(const Invocation &invocation,
                               const TopologyExportArguments &arguments)
{
    WEIR_TRY(confirmReplacing(invocation, arguments.file, arguments.force));
    WEIR_ASSIGN(const workspace::TopologyExport written,
                exportTopology(*invocation.workspace, arguments.file, invocation.stop));
    printWarnings(written.notes);
    printResult(invocation,
                Node::object().add("exported", written.entities).add("file", arguments.file),
                fmt::format("Exported {} {} to {}.", grouped(written.entities),
                            written.entities == 1 ? "entity" : "entities", arguments.file));
    return {};
}

} // namespace weir::app
