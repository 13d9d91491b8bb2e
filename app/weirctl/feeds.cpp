#include "app/suggestion.h"
#include "app/weirctl/ledger.h"
#include "app/weirctl/message_output.h"
#include "app/weirctl/state_origin.h"
#include "core/engine/dedupe/keys/ledger_access.h"
#include "core/operations/feeds/export_changes.h"
#include "core/support/text.h"

namespace weir::app {
namespace {

void noteNoFeeds(const std::vector<StageLedger> &ledgers, const std::string &process)
{
    std::vector<std::string> names;
    for (const StageLedger &each : ledgers) {
        if (each.stage.ledgerDays == 0)
            printNote(fmt::format("The stage {} has ledger_days = 0, and so records no feeds.",
                                  each.stage.name));
        std::ranges::copy(each.reader->processes().value_or(std::vector<std::string>()),
                          std::back_inserter(names));
    }
    printNote(process.empty() ? "No feed is recorded yet."
                              : fmt::format("No feed is recorded for the process '{}'.{}",
                                            displayText(process), didYouMean(process, names)));
}

std::vector<std::string> arrivalCells(const ledger::Arrival &arrival, const std::string &stage)
{
    return {stage,
            displayText(arrival.process),
            isoText(arrival.first),
            displayText(arrival.id),
            displayText(arrival.sender),
            arrival.deletions ? dedupe::nameOf(*arrival.deletions) : "",
            grouped(arrival.added),
            grouped(arrival.changed),
            grouped(arrival.unchanged),
            grouped(arrival.deleted)};
}

Result<StageLedger> openStageLedger(const Invocation &invocation, const team::Crew &crew,
                                    const project::DedupeSettings &stage,
                                    const std::string &process)
{
    StageLedger opened{stage};
    WEIR_ASSIGN(opened.reader,
                keys::reachLedger(*invocation.workspace, crew, stage, invocation.stop));
    if (process.empty()) {
        WEIR_ASSIGN(opened.processes, opened.reader->processes());
    } else {
        WEIR_ASSIGN(opened.arrivals, opened.reader->arrivals(process));
    }
    if (!crew.engines.empty())
        printNote(fmt::format("The ledger of the stage {} comes from {}.", stage.name,
                              opened.reader->origin()));
    return opened;
}

} // namespace

Result<std::vector<StageLedger>> openLedgers(const Invocation &invocation,
                                             const LedgerArguments &arguments)
{
    const workspace::Workspace &workspace = *invocation.workspace;
    WEIR_ASSIGN(const team::Crew crew, crewFor(invocation, arguments.local));
    std::vector<StageLedger> ledgers;
    std::map<std::string, Error> unreached;
    for (const project::DedupeSettings &stage : keys::stagesInSight(workspace, crew)) {
        if (!arguments.stage.empty() && stage.name != arguments.stage)
            continue;
        Result<StageLedger> opened = openStageLedger(invocation, crew, stage, arguments.process);
        if (opened)
            ledgers.push_back(std::move(*opened));
        else if (team::isUnanswered(opened.error()))
            unreached.emplace(stage.name, opened.error());
        else
            return Failure(opened.error());
    }
    const auto answers = [&arguments](const StageLedger &each) {
        return arguments.process.empty() || !each.arrivals.empty();
    };
    if (!unreached.empty() && std::ranges::none_of(ledgers, answers))
        return Failure(withLocalHint(unreached.begin()->second));
    for (const auto &[name, error] : unreached)
        printNote(fmt::format("The stage {} is left out. {}", name, error.message));
    if (ledgers.empty())
        return fail(ErrorKind::BadInput, "The project has no dedupe stage{}.",
                    arguments.stage.empty() ? "" : " '" + arguments.stage + "'");
    return ledgers;
}

Result<StageLedger> ledgerOfProcess(const Invocation &invocation, const LedgerArguments &arguments)
{
    WEIR_ASSIGN(const std::vector<StageLedger> ledgers, openLedgers(invocation, arguments));
    std::vector<std::string> names;
    const StageLedger *found = &ledgers.front();
    for (const StageLedger &each : ledgers) {
        if (!each.arrivals.empty()) {
            names.push_back(each.stage.name);
            found = &each;
        }
    }
    if (names.size() > 1)
        return fail(ErrorKind::BadInput,
                    "Several stages have the process '{}'. Name one with --stage: {}.",
                    displayText(arguments.process), joined(names, ", "));
    if (names.empty())
        noteNoFeeds(ledgers, arguments.process);
    return *found;
}

json::Node arrivalJson(const ledger::Arrival &arrival, const std::string &stage)
{
    using json::Node;
    Node fields = Node::array();
    for (const auto &[pointer, records] : arrival.fields)
        fields.add({}, Node::object()
                           .add("field", feeds::fieldNameOf(pointer))
                           .add("pointer", pointer)
                           .add("records", records));
    return Node::object()
        .add("stage", stage)
        .add("process", arrival.process)
        .add("feed", arrival.id)
        .add("first", isoText(arrival.first))
        .add("last", isoText(arrival.last))
        .add("from", textOrNull(arrival.sender))
        .add("key_fields", textOrNull(arrival.keyFields))
        .add("snapshot", Node::boolean(arrival.isSnapshot))
        .add("size", arrival.size > 0 ? Node::integer(arrival.size) : Node())
        .add("new", arrival.added)
        .add("changed", arrival.changed)
        .add("unchanged", arrival.unchanged)
        .add("deleted", arrival.deleted)
        .add("fields", std::move(fields))
        .add("deletions", textOrNull(arrival.deletions ? dedupe::nameOf(*arrival.deletions) : ""))
        .add("gone", arrival.gone)
        .add("keys", arrival.keys)
        .add("decided_by", textOrNull(arrival.decidedBy));
}

Result<> feedsCommand(const Invocation &invocation, const LedgerArguments &arguments)
{
    WEIR_ASSIGN(std::vector<StageLedger> ledgers, openLedgers(invocation, arguments));
    Rows rows = {{"Stage", "Process", "Arrived", "Feed", "From", "Deletions", "New", "Changed",
                  "Unchanged", "Deleted"}};
    for (StageLedger &each : ledgers) {
        for (const std::string &process : each.processes) {
            WEIR_TRY(unlessStopped(invocation.stop));
            WEIR_ASSIGN(const auto arrivals, each.reader->arrivals(process));
            if (!arrivals.empty())
                each.arrivals.push_back(arrivals.front());
        }
        for (const ledger::Arrival &arrival : each.arrivals) {
            if (std::ssize(rows) > arguments.limit)
                break;
            rows.push_back(arrivalCells(arrival, each.stage.name));
            if (invocation.json)
                printJson(arrivalJson(arrival, each.stage.name));
        }
    }
    if (rows.size() == 1 && arguments.limit > 0)
        noteNoFeeds(ledgers, arguments.process);
    else if (!invocation.json)
        printTable(rows, 6);
    return {};
}

} // namespace weir::app
