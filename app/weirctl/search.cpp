#include "core/operations/search/search.h"
#include "app/weirctl/command.h"
#include "app/weirctl/message_output.h"
#include "app/weirctl/terminal.h"
#include "core/operations/archive/message_json.h"
#include "core/support/text.h"

namespace weir::app {
namespace {

bool printHit(const Invocation &invocation, const search::Hit &hit)
{
    if (!invocation.json)
        return printLine(displayText(hit.queue.text()) + "  " + toText(hit.message));
    return printJson(archive::toJson(hit.message)
                         .add("entity", hit.queue.entity)
                         .add("dead_letter", json::Node::boolean(hit.isDeadLetter))
                         .add("address", hit.queue.text()));
}

std::string searchSummary(const search::Report &report)
{
    const search::Progress &total = report.progress;
    const std::string found = total.hits == 0 ? "No match" : counted(total.hits, "hit");
    const std::string messages = counted(total.messages, "message");
    return report.isComplete()
               ? fmt::format("{} among {} in {}.", found, messages, counted(total.queues, "queue"))
               : fmt::format("{} among the {} searched, but that is not the whole bus.", found,
                             messages);
}

} // namespace

Result<> searchCommand(const Invocation &invocation, const SearchArguments &arguments)
{
    WEIR_ASSIGN(const deadletters::Query query,
                search::parseQuery(arguments.text, arguments.where));
    if (arguments.limit == 0)
        return {};

    ProgressBar bar("Searching");
    std::int64_t printed = 0;
    const auto print = [&](const search::Hit &hit) {
        bar.wipe();
        return printHit(invocation, hit) && ++printed < arguments.limit;
    };
    const auto draw = [&bar](const search::Progress &progress) {
        bar.show(0, 0, [&progress] {
            return fmt::format("{} of {}, {}", grouped(progress.queuesDone),
                               counted(progress.queues, "queue"),
                               counted(progress.messages, "message"));
        });
    };
    WEIR_ASSIGN(const search::Report report,
                search::findMessages(*invocation.workspace, query, {print, draw}, invocation.stop));
    bar.wipe();

    printWarnings(report.hints);
    printWarnings(report.gaps);
    for (const std::string &note : report.notes)
        printNote(note);
    if (report.ending == search::Report::Ending::Stopped)
        return fail(ErrorKind::Cancelled, "Stopped. {}", searchSummary(report));
    if (!report.gaps.empty())
        return fail(ErrorKind::Refused, "{}", searchSummary(report));
    if (printed == arguments.limit)
        printNote(
            fmt::format("Stopped at the limit of {}. There may be more.", counted(printed, "hit")));
    else if (!invocation.json && report.ending == search::Report::Ending::Finished)
        printNote(searchSummary(report));
    return {};
}

} // namespace weir::app
