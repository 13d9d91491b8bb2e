#include "tests/support/handler_call.h"

#include "core/project/builtin/builtin.h"
#include "core/project/project.h"
#include "tests/support/scripted_handler.h"

namespace weir::testing {

Result<std::unique_ptr<handlers::Handler>> handlerOf(const std::string &settings,
                                                     const Scratch &folder)
{
    WEIR_ASSIGN(const project::Project project,
                project::Project::parse(consumerProject(settings), folder.path("weir.toml")));
    return handlers::make(project.consumers[0].handler);
}

std::string outcomeOf(const std::string &settings, const Message &message, const Scratch &folder)
{
    const Result<std::unique_ptr<handlers::Handler>> handler = handlerOf(settings, folder);
    if (!handler)
        return "refused: " + handler.error().message;
    handlers::HandlerContext context({"out", "key"});
    const handlers::Handled verdict = (*handler)->handle(message, context);
    if (!verdict)
        return (verdict.error().kind == handlers::FailureKind::Permanent ? "dead " : "retry ")
               + textOf(verdict.error());
    std::string text = "done";
    for (const Outgoing &output : context.takeEffects().outputs)
        text += ": " + output.message.body().bytes;
    return text;
}

} // namespace weir::testing
