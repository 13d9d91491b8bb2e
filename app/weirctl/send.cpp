#include "core/operations/feeds/send.h"

#include "app/weirctl/command.h"
#include "app/weirctl/piped_feed.h"
#include "app/weirctl/send_preview.h"
#include "app/weirctl/terminal.h"
#include "core/operations/feeds/key_change.h"
#include "core/support/text.h"

#include <QTemporaryDir>

namespace weir::app {
namespace {

/// `copies` gets a folder if standard input is among the paths.
Result<feeds::CheckedFeed> checkFeed(const Invocation &invocation, const SendArguments &arguments,
                                     std::optional<QTemporaryDir> &copies)
{
    feeds::Feed feed{.paths = arguments.paths,
                     .process = arguments.process,
                     .records = arguments.records,
                     .isSnapshot = arguments.isSnapshot,
                     .session = arguments.session,
                     .sessionBuckets = arguments.sessionBuckets};
    if (std::ranges::count(feed.paths, "-") > 1)
        return fail(ErrorKind::BadInput, "Standard input can be read only once, so give one -.");
    if (const auto piped = std::ranges::find(feed.paths, "-"); piped != feed.paths.end()) {
        WEIR_ASSIGN(feed.pipedPath, copyStandardInput(copies.emplace(), invocation.stop));
        *piped = feed.pipedPath;
    }
    ProgressBar bar("Checking");
    Result<feeds::CheckedFeed> checked = feeds::check(
        feed, *invocation.workspace, arguments.entity,
        [&bar](std::int64_t done, std::int64_t total) { bar.show(done, total); }, invocation.stop);
    if (!checked && copies)
        nameStandardInput(checked.error(), *copies);
    return checked;
}

Result<> confirmKey(const Invocation &invocation, const SendArguments &arguments,
                    const feeds::CheckedFeed &feed)
{
    const std::optional<std::string> change =
        feeds::keyChangeOf(feed, *invocation.workspace, arguments.entity, invocation.stop);
    if (!change)
        return {};
    printWarnings({*change});
    if (arguments.yes || arguments.dryRun)
        return {};
    WEIR_TRY(checkCanAsk());
    if (!ask("Send it with this key?", invocation.stop))
        return fail(ErrorKind::Cancelled, "Nothing was sent.");
    return {};
}

} // namespace

Result<> sendCommand(const Invocation &invocation, const SendArguments &arguments)
{
    if (!arguments.dryRun) {
        WEIR_TRY(invocation.workspace->checkWritable());
        WEIR_TRY(confirmChange(invocation, arguments.entity));
    }
    std::optional<QTemporaryDir> copies;
    WEIR_ASSIGN(const feeds::CheckedFeed feed, checkFeed(invocation, arguments, copies));
    printWarnings(feeds::warningsFor(feed, invocation.workspace->project(), arguments.entity));
    printWarnings(invocation.workspace->warnings());
    WEIR_TRY(confirmKey(invocation, arguments, feed));
    if (arguments.dryRun)
        return previewFeed(invocation, feed, arguments.entity);

    ProgressBar bar("Sending");
    const auto showProgress = [&bar](std::int64_t done, std::int64_t total) {
        bar.show(done, total,
                 [=] { return fmt::format("{} of {}", grouped(done), grouped(total)); });
    };
    const feeds::SendReport report =
        feeds::send(feed, *invocation.workspace, arguments.entity, showProgress, invocation.stop);
    bar.wipe();

    if (invocation.json)
        printJson(json::Node::object()
                      .add("sent", report.sent)
                      .add("resent", report.resent)
                      .add("feed", textOrNull(report.feedId)));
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
