#include "app/weirctl/command.h"
#include "app/weirctl/terminal.h"
#include "core/base/text.h"
#include "core/workspace/looking.h"

namespace weir::app {

Result<> statusCommand(const Invocation &invocation)
{
    WEIR_ASSIGN(const auto entities,
                workspace::readEntities(*invocation.workspace, invocation.stop));
    json::Node list = json::Node::array();
    std::vector<std::vector<std::string>> rows = {{"Entity", "Active", "Dead letters"}};
    for (const auto &[settings, counts, isDisabled] : entities) {
        if (settings.kind == dialect::EntityKind::Topic)
            continue;
        list.add({}, json::Node::object()
                         .add("path", settings.path)
                         .add("active", counts.active)
                         .add("dead_letters", counts.deadLetters)
                         .add("transfer_dead_letters", counts.transferDeadLetters));
        rows.push_back({settings.path, grouped(counts.active), grouped(counts.deadLetters)});
    }
    if (invocation.json)
        printJson(json::Node::object()
                      .add("bus", invocation.workspace->busName())
                      .add("entities", std::move(list)));
    else
        printTable(rows, 1);
    return {};
}

} // namespace weir::app
