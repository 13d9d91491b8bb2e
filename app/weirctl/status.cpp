#include "app/weirctl/command.h"
#include "app/weirctl/terminal.h"
#include "core/bus/catalog.h"
#include "core/project/workspace/error_queues.h"
#include "core/project/workspace/looking.h"
#include "core/support/retry.h"
#include "core/support/text.h"

namespace weir::app {

namespace {

Result<std::vector<dialect::EntityStatus>> readNamed(const Invocation &invocation,
                                                     const std::vector<std::string> &paths)
{
    WEIR_ASSIGN(const auto catalog, invocation.workspace->catalog(invocation.stop));
    std::vector<dialect::EntityStatus> entities;
    for (const std::string &path : paths) {
        WEIR_ASSIGN(entities.emplace_back(), withRetries(invocation.stop, [&] {
                        return catalog->entity(dialect::pathOf(path));
                    }));
    }
    return entities;
}

} // namespace

Result<> statusCommand(const Invocation &invocation, const std::vector<std::string> &paths)
{
    WEIR_ASSIGN(const auto entities,
                paths.empty() ? workspace::readEntities(*invocation.workspace, invocation.stop)
                              : readNamed(invocation, paths));
    workspace::ErrorQueues errorQueues;
    errorQueues.update(*invocation.workspace, entities, workspace::ErrorQueues::Among::LikelyNames,
                       invocation.stop);
    json::Node list = json::Node::array();
    Rows rows = {{"Entity", "Active", "Dead letters", "Scheduled"}};
    for (const auto &[settings, counts, isDisabled] : entities) {
        if (settings.kind == dialect::EntityKind::Topic)
            continue;
        list.add({}, json::Node::object()
                         .add("path", settings.path)
                         .add("active", counts.active)
                         .add("dead_letters", counts.knowsDeadLetters
                                                  ? json::Node::integer(counts.deadLetters)
                                                  : json::Node())
                         .add("transfer_dead_letters", counts.transferDeadLetters)
                         .add("scheduled", counts.scheduled)
                         .add("status", nameOf(settings.availability))
                         .add("error_queue",
                              json::Node::boolean(errorQueues.found().contains(settings.path))));
        const bool isActive = settings.availability == dialect::Availability::Active;
        rows.push_back({oneLine(settings.path, 400)
                            + (isActive ? "" : " (" + nameOf(settings.availability) + ")"),
                        grouped(counts.active),
                        counts.knowsDeadLetters ? grouped(counts.deadLetters) : "unknown",
                        grouped(counts.scheduled)});
    }
    if (std::ranges::none_of(entities,
                             [](const auto &entity) { return entity.counts.scheduled > 0; })) {
        for (std::vector<std::string> &row : rows)
            row.pop_back();
    }
    if (entities.empty() && invocation.workspace->capabilities().listing)
        printNote("There are no entities yet. 'weirctl topology apply' creates the project's.");
    if (invocation.json)
        printJson(json::Node::object()
                      .add("bus", invocation.workspace->busName())
                      .add("entities", std::move(list)));
    else
        printTable(rows, 1);
    for (const auto &[path, framework] : errorQueues.found()) {
        if (!invocation.json)
            printNote(fmt::format(
                "{0} holds {1}failed messages. See them with: weirctl dlq groups {0} --collected",
                oneLine(path, 400), framework.empty() ? "" : framework + "'s "));
    }
    if (const bus::Capabilities &can = invocation.workspace->capabilities();
        !can.listing && !invocation.json)
        printNote(fmt::format("On {} counts leave out messages in a consumer's hands. Queues "
                              "beyond the project's are listed only if its management API answers.",
                              can.name));
    return {};
}

} // namespace weir::app
