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

Node toJson(const TopologyPlan &plan, std::size_t created)
{
    std::array lists{Node::array(), Node::array()};
    for (std::size_t i = 0; i < plan.missing.size(); ++i)
        lists[i < created ? 0 : 1].add({}, plan.missing[i].path);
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
        .add("matching", plan.matching);
}

void printRest(const TopologyPlan &plan, std::size_t created, bool isDryRun)
{
    for (std::size_t i = created; i < plan.missing.size(); ++i)
        printLine((isDryRun ? "Would create the " : "Did not create the ")
                  + nameOf(plan.missing[i]));
    for (const auto &[path, key, onBus, inProject] : plan.differences)
        printLine(fmt::format("{} differs in {}\n  bus:     {}\n  project: {}", path, key,
                              oneLine(onBus, 2000), oneLine(inProject, 2000)));
    if (!plan.differences.empty())
        printLine("What exists is never changed. Change it on the bus, or in the project.");
    else if (plan.missing.empty())
        printLine("The bus has all that the project declares.");
}

} // namespace

Result<> applyTopologyCommand(const Invocation &invocation, bool isDryRun)
{
    const workspace::Workspace &workspace = *invocation.workspace;
    if (!isDryRun)
        WEIR_TRY(workspace.checkProjectChosen());
    WEIR_ASSIGN(const TopologyPlan plan, planTopology(workspace, invocation.stop));
    printWarnings(plan.notes);
    if (!isDryRun && !plan.missing.empty())
        WEIR_TRY(confirmChange(invocation, {}));
    std::size_t created = 0;
    const auto report = [&](const dialect::EntitySettings &entity) {
        ++created;
        if (!invocation.json)
            printLine("Created the " + nameOf(entity));
    };
    Result<> outcome =
        isDryRun ? Result<>() : entities::createMissing(workspace, plan, report, invocation.stop);
    if (invocation.json)
        printJson(toJson(plan, created));
    else
        printRest(plan, created, isDryRun);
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
