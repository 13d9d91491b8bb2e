#include "app/weirctl/command.h"
#include "app/weirctl/message_output.h"
#include "app/weirctl/terminal.h"
#include "core/operations/archive/message_json.h"
#include "core/project/workspace/looking.h"

namespace weir::app {

Result<> peekCommand(const Invocation &invocation, const PeekArguments &arguments)
{
    bool foundAny = false;
    const auto print = [&](const Message &message) {
        foundAny = true;
        return invocation.json ? printJson(archive::toJson(message)) : printLine(toText(message));
    };
    WEIR_TRY(workspace::peek(*invocation.workspace, arguments.entity, arguments.limit, print,
                             invocation.stop));
    if (foundAny || invocation.json || arguments.limit == 0)
        return {};
    const dialect::EntitySettings *entity =
        invocation.workspace->project().entity(arguments.entity);
    printNote(
        entity && entity->kind == dialect::EntityKind::Topic
            ? fmt::format("A topic holds no messages; peek at {}/Subscriptions/NAME.", entity->path)
            : fmt::format("{} has no messages.", arguments.entity));
    return {};
}

} // namespace weir::app
