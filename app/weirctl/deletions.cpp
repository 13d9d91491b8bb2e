#include "core/operations/team/deletions.h"

#include "app/weirctl/ledger.h"
#include "app/weirctl/message_output.h"
#include "app/weirctl/terminal.h"
#include "core/support/text.h"

namespace weir::app {
namespace {

std::string heldText(const ledger::Arrival &held)
{
    return fmt::format("The snapshot {} of {}{} has {}, and lacks {} of the {} of {}.",
                       displayText(held.id), isoText(held.first),
                       held.sender.empty() ? "" : " from " + displayText(held.sender),
                       counted(held.size, "row"), grouped(held.gone), counted(held.keys, "key"),
                       displayText(held.process));
}

Result<> previewHeld(ledger::Reader &reader, const ledger::Arrival &held)
{
    WEIR_ASSIGN(const ledger::Page page, reader.entries({.process = held.process,
                                                         .arrival = held.id,
                                                         .change = ledger::Change::Held,
                                                         .limit = 10}));
    printLine(heldText(held));
    for (const ledger::Entry &entry : page.entries)
        printLine("  " + displayText(entry.key));
    if (const std::int64_t more = held.gone - std::ssize(page.entries);
        more > 0 && !page.entries.empty())
        printLine(fmt::format("  and {} more", grouped(more)));
    return {};
}

Result<> decideHeld(const Invocation &invocation, const LedgerArguments &arguments,
                    const StageLedger &found, const ledger::Arrival &held)
{
    const workspace::Workspace &workspace = *invocation.workspace;
    if (!arguments.dryRun)
        WEIR_TRY(workspace.checkWritable());
    if (!invocation.json)
        WEIR_TRY(previewHeld(*found.reader, held));
    const std::string decision = feeds::describeDecision(held, arguments.approves);
    const json::Node outcome = arrivalJson(held, found.stage.name)
                                   .add("decision", arguments.approves ? "approve" : "refuse")
                                   .add("dry_run", json::Node::boolean(arguments.dryRun));
    if (arguments.dryRun) {
        printResult(invocation, outcome, "This was a dry run, and nothing was changed.");
        return {};
    }
    if (!arguments.yes) {
        WEIR_TRY(checkCanAsk());
        if (!ask(fmt::format("{} on {}?", decision, workspace.busName()), invocation.stop))
            return fail(ErrorKind::Cancelled, "Nothing was changed.");
    }
    WEIR_TRY(feeds::decideDeletions(workspace, found.stage, held, arguments.approves,
                                    confirmationFor(invocation, held.process), invocation.stop,
                                    invocation.remark));
    printResult(invocation, outcome,
                fmt::format("Your {} is in {}, and takes effect when the stage {} reads it.",
                            arguments.approves ? "approval" : "refusal", found.stage.from,
                            found.stage.name));
    return {};
}

} // namespace

Result<> deletionsCommand(const Invocation &invocation, const LedgerArguments &arguments)
{
    const bool decides = arguments.approves || arguments.refuses;
    WEIR_ASSIGN(const StageLedger found, ledgerOfProcess(invocation, arguments));
    const auto held = std::ranges::find_if(found.arrivals, &ledger::Arrival::holdsDeletions);
    if (held == found.arrivals.end()) {
        const std::string nothing =
            found.arrivals.empty() ? fmt::format(
                "The ledger of {} has no feed of {}. Another engine's can be read only on a bus "
                "with the team's logs, which weirctl topology apply creates.",
                found.reader->origin(), displayText(arguments.process))
                                   : fmt::format("No deletions of {} wait for a decision.",
                                                 displayText(arguments.process));
        if (decides)
            return fail(ErrorKind::Refused, "{}", nothing);
        printNote(nothing);
        return {};
    }
    if (!arguments.feed.empty() && arguments.feed != held->id)
        return fail(ErrorKind::Refused, "The deletions that wait are those of another feed, {}.",
                    displayText(held->id));
    if (decides)
        return decideHeld(invocation, arguments, found, *held);
    if (!invocation.json)
        printLine(heldText(*held) + " Decide with --approve or --refuse.");
    return listEntries(
        invocation, arguments, found,
        {.process = held->process, .arrival = held->id, .change = ledger::Change::Held});
}

} // namespace weir::app
