#include "core/operations/feeds/compose.h"

#include "app/weirctl/command.h"
#include "app/weirctl/terminal.h"
#include "core/operations/deadletters/edit.h"
#include "core/support/text.h"

namespace weir::app {

Result<> composeCommand(const Invocation &invocation, const ComposeArguments &arguments)
{
    if (!arguments.body && hasKeyboard())
        return fail(ErrorKind::BadInput, "Give the body after the entity, or on standard input.");
    feeds::Draft draft{.id = arguments.id};
    WEIR_ASSIGN(draft.body, arguments.body ? Result<std::string>(*arguments.body)
                                           : readBody({}, invocation.stop));
    draft.timeToLive = std::chrono::seconds(arguments.lifetimeSeconds);
    if (arguments.delaySeconds > 0)
        draft.scheduledFor = now() + std::chrono::seconds(arguments.delaySeconds);
    Message message = draft.toMessage();
    WEIR_ASSIGN(const deadletters::Edit edit, deadletters::Edit::parse(arguments.set));
    WEIR_TRY(edit.applyTo(message));

    WEIR_TRY(feeds::sendOne(*invocation.workspace, arguments.entity, message,
                            confirmationFor(invocation, arguments.entity), invocation.stop));
    const std::string id = message.field(Message::Field::MessageId).toText();
    printResult(invocation, json::Node::object().add("sent", 1).add("message_id", id),
                fmt::format("Sent {} to {}{}.", oneLine(id, 200), arguments.entity,
                            draft.scheduledFor ? ", for " + isoText(*draft.scheduledFor) : ""));
    return {};
}

} // namespace weir::app
