#include "core/operations/feeds/send.h"

#include "app/weirctl/command.h"
#include "app/weirctl/terminal.h"
#include "core/support/text.h"

namespace weir::app {
namespace {

Result<feeds::CheckedFeed> checkFeed(const SendArguments &arguments, const std::stop_token &stop)
{
    ProgressBar bar("Checking");
    return feeds::check(
        {arguments.paths, arguments.process, arguments.keyField, arguments.encoding,
         arguments.session, arguments.sessionBuckets},
        [&bar](std::int64_t done, std::int64_t total) { bar.show(done, total); }, stop);
}

} // namespace

Result<> sendCommand(const Invocation &invocation, const SendArguments &arguments)
{
    WEIR_TRY(invocation.workspace->checkWritable());
    WEIR_TRY(confirmChange(invocation, arguments.entity));
    WEIR_ASSIGN(const feeds::CheckedFeed feed, checkFeed(arguments, invocation.stop));
    printWarnings(feeds::warningsFor(feed, invocation.workspace->project(), arguments.entity));
    printWarnings(invocation.workspace->warnings());

    ProgressBar bar("Sending");
    const auto showProgress = [&bar](std::int64_t done, std::int64_t total) {
        bar.show(done, total,
                 [=] { return fmt::format("{} of {}", grouped(done), grouped(total)); });
    };
    const feeds::SendReport report =
        feeds::send(feed, *invocation.workspace, arguments.entity, showProgress, invocation.stop);
    bar.wipe();

    if (invocation.json)
        printJson(json::Node::object().add("sent", report.sent).add("resent", report.resent));
    else if (report.outcome)
        printLine(fmt::format("Sent {} to {}.", counted(report.sent, "message"), arguments.entity));
    else if (report.sent > 0)
        printLine(fmt::format("Sent only the first {} of {}.", grouped(report.sent),
                              counted(feed.messages, "message")));
    if (report.resent > 0)
        printNote(fmt::format("The connection was lost, so up to {} may have arrived twice.",
                              counted(report.resent, "message")));
    return report.outcome;
}

} // namespace weir::app
