#include "app/weirctl/command.h"
#include "app/weirctl/message_output.h"
#include "app/weirctl/terminal.h"
#include "core/dialect/names.h"
#include "core/workspace/looking.h"

namespace weir::app {

Result<> listDeadLettersCommand(const Invocation &invocation, const DeadLetterArguments &arguments)
{
    bool foundAny = false;
    const auto print = [&](const Message &message) {
        foundAny = true;
        if (!invocation.json)
            return printLine(toText(message));
        json::Node object = toJson(message);
        for (const auto &[key, name] : {std::pair("reason", dialect::deadLetterReason),
                                        std::pair("description", dialect::deadLetterDescription)}) {
            const std::optional<Value> value = message.property(name);
            object.add(key, value ? json::Node::string(value->toText()) : json::Node());
        }
        return printJson(object);
    };
    dialect::Address address = dialect::Address::parse(arguments.entity);
    if (arguments.transfer || address.subQueue == dialect::SubQueue::Main)
        address.subQueue = arguments.transfer ? dialect::SubQueue::TransferDeadLetters
                                              : dialect::SubQueue::DeadLetters;
    WEIR_TRY(workspace::peek(*invocation.workspace, address.text(), arguments.limit, print,
                             invocation.stop));
    if (!foundAny && !invocation.json && arguments.limit > 0)
        printNote(fmt::format("{} has no dead letters.", address.entity));
    return {};
}

} // namespace weir::app
