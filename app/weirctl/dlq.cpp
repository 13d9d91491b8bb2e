#include "app/weirctl/dlq.h"

#include "app/weirctl/message_output.h"
#include "app/weirctl/terminal.h"
#include "core/bus/dialect/places.h"
#include "core/message/frameworks.h"
#include "core/operations/archive/message_json.h"
#include "core/operations/deadletters/history/export.h"
#include "core/project/workspace/looking.h"
#include "core/support/text.h"

namespace weir::app {
namespace {

using deadletters::Query;

/// Straight from the bus, so that the first lines come at once. Gives the number visited.
Result<std::int64_t> visitSelected(const Invocation &invocation,
                                   const DeadLetterArguments &arguments,
                                   const std::function<bool(const Message &)> &visit)
{
    WEIR_ASSIGN(const Query query, queryOf(invocation, arguments));
    deadletters::Sieve sieve(query);
    Result<bool> selected = false;
    std::int64_t count = 0;
    bool goesOn = true;
    for (const deadletters::SequenceRange &range : query.ranges()) {
        const auto select = [&](const Message &letter) {
            const auto sequence =
                dialect::positionOf(letter).value_or(dialect::Position()).sequence;
            if (sequence > range.last)
                return false;
            selected = sieve.selects(letter);
            goesOn = selected && (!*selected || (visit(letter) && ++count < arguments.limit));
            return goesOn && sequence < range.last;
        };
        WEIR_TRY(workspace::peek(*invocation.workspace, queueOf(arguments).text(),
                                 arguments.limit > 0 ? range.mostMessages() : 0, select,
                                 invocation.stop, range.first));
        if (!goesOn)
            break;
    }
    WEIR_TRY(selected);
    if (count < arguments.limit)
        printWarnings(sieve.hints());
    return count;
}

void mentionNone(const DeadLetterArguments &arguments)
{
    const bool selects =
        !arguments.where.empty() || !arguments.contains.empty() || !arguments.sequences.empty();
    printNote(fmt::format("{} has no {}dead letters{}.", queueOf(arguments).entity,
                          arguments.transfer ? "transfer " : "", selects ? " that match" : ""));
    if (!arguments.collected && frameworks::isErrorQueueName(arguments.entity))
        printNote(
            "For the failed messages that a framework keeps in the queue itself, add --collected.");
}

// They are easy to miss, and are often what the operator is looking for.
void mentionTransfers(const Invocation &invocation, const DeadLetterArguments &arguments)
{
    const workspace::Workspace &workspace = *invocation.workspace;
    if (arguments.transfer || !workspace.capabilities().sessions)
        return;
    const std::string entity = queueOf(arguments).entity;
    constexpr std::int64_t most = 10;
    std::int64_t count = 0;
    std::ignore = workspace::peek(
        workspace, dialect::Address{entity, dialect::SubQueue::TransferDeadLetters}.text(), most,
        [&count](const Message &) { return ++count < most; }, invocation.stop);
    if (count > 0)
        printNote(fmt::format("{} has {}{}, which a destination did not take. Add --transfer to "
                              "see them.",
                              entity, count == most ? "at least " : "",
                              counted(count, "transfer dead letter")));
}

json::Node toJson(const deadletters::Group &group)
{
    json::Node timeline = json::Node::array();
    for (const int count : group.timeline)
        timeline.add({}, count);
    return json::Node::object()
        .add("reason", group.cause.reason)
        .add("description", group.cause.pattern)
        .add("count", std::ssize(group.sequences))
        .add("first", textOrNull(group.hasTimes() ? isoText(group.first) : ""))
        .add("last", textOrNull(group.hasTimes() ? isoText(group.last) : ""))
        .add("first_sequence", dialect::isStandIn(group.sequences.front())
                                   ? json::Node()
                                   : json::Node::integer(group.sequences.front()))
        .add("timeline", group.hasTimes() ? std::move(timeline) : json::Node());
}

/// A whole line, or nothing.
std::string timesLineOf(const deadletters::Group &group)
{
    if (!group.hasTimes())
        return {};
    constexpr std::array bars{"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const int highest = std::ranges::max(group.timeline);
    std::string spark;
    for (const int count : group.timeline)
        spark += bars[(count * 8 + highest - 1) / highest];
    return fmt::format("{:11}{}  {} to {}\n", "", spark, isoText(group.first), isoText(group.last));
}

struct ScannedListing
{
    deadletters::Listing listing;
    Result<> scanned; ///< It has failed if the listing is only a part.
};

Result<ScannedListing> scanAsFarAsPossible(const Invocation &invocation,
                                           const DeadLetterArguments &arguments)
{
    WEIR_ASSIGN(const Query query, queryOf(invocation, arguments));
    WEIR_ASSIGN(const auto cache,
                deadletters::Cache::open(*invocation.workspace, queueOf(arguments)));
    ProgressBar bar("Scanning");
    const auto show = [&bar](std::int64_t seen) {
        bar.show(0, 0, [seen] { return counted(seen, "dead letter"); });
    };
    Result<> scanned;
    for (const deadletters::SequenceRange &range : query.ranges())
        scanned = scanned ? cache.scan(show, invocation.stop, range) : scanned;
    bar.wipe();
    if (!scanned && scanned.error().kind != ErrorKind::TooLarge)
        return Failure(scanned.error());
    WEIR_ASSIGN(deadletters::Listing listing, cache.list(query, invocation.stop));
    printWarnings(listing.hints);
    return ScannedListing{std::move(listing), scanned};
}

} // namespace

dialect::Address queueOf(const DeadLetterArguments &arguments)
{
    dialect::Address address = dialect::Address::parse(arguments.entity);
    if (arguments.transfer)
        address.subQueue = dialect::SubQueue::TransferDeadLetters;
    else if (address.subQueue == dialect::SubQueue::Main && !arguments.collected)
        address.subQueue = dialect::SubQueue::DeadLetters;
    return address;
}

Result<Query> queryOf(const Invocation &invocation, const DeadLetterArguments &arguments)
{
    if (!arguments.sequences.empty() || arguments.transfer) {
        WEIR_ASSIGN(const bus::Capabilities can,
                    invocation.workspace->learnCapabilities(invocation.stop));
        if (!can.positions)
            return fail(ErrorKind::BadInput, "{} has no {}.", can.name,
                        arguments.transfer ? "transfer dead-letter queues"
                                           : "sequence numbers. Select with --where or --contains");
    }
    WEIR_ASSIGN(Query query, Query::parse(arguments.where, arguments.contains));
    query.sequences.insert(arguments.sequences.begin(), arguments.sequences.end());
    return query;
}

Result<deadletters::Listing> scanAndList(const Invocation &invocation,
                                         const DeadLetterArguments &arguments)
{
    WEIR_ASSIGN(ScannedListing found, scanAsFarAsPossible(invocation, arguments));
    if (!found.scanned)
        printWarnings({found.scanned.error().message});
    return std::move(found.listing);
}

Result<> listDeadLettersCommand(const Invocation &invocation, const DeadLetterArguments &arguments)
{
    WEIR_ASSIGN(const std::int64_t count,
                visitSelected(invocation, arguments, [&](const Message &letter) {
                    return invocation.json ? printJson(archive::deadLetterJson(letter))
                                           : printLine(toText(letter));
                }));
    if (count == 0 && !invocation.json && arguments.limit > 0)
        mentionNone(arguments);
    mentionTransfers(invocation, arguments);
    mentionInterruptedJobs(invocation);
    return {};
}

Result<> groupDeadLettersCommand(const Invocation &invocation, const DeadLetterArguments &arguments)
{
    WEIR_ASSIGN(const ScannedListing found, scanAsFarAsPossible(invocation, arguments));
    const deadletters::Listing &listing = found.listing;
    const deadletters::TeamView team =
        listing.groups.empty() ? deadletters::TeamView() : readCauseNotes(invocation);
    for (const deadletters::Group &group : listing.groups) {
        const deadletters::CauseNote *note = team.noteOn(queueOf(arguments), group.cause);
        if (invocation.json)
            printJson(toJson(group).add("note", noteJson(note)));
        else
            printLine(fmt::format("{:>9}  {}\n{:11}{}\n{}{}", grouped(std::ssize(group.sequences)),
                                  group.cause.reason.empty() ? "(no reason)" : group.cause.reason,
                                  "", group.cause.pattern, timesLineOf(group),
                                  note ? fmt::format("{:11}Note: {}\n", "", note->summary()) : ""));
    }
    WEIR_TRY(found.scanned);
    if (listing.groups.empty() && !invocation.json)
        mentionNone(arguments);
    mentionTransfers(invocation, arguments);
    mentionInterruptedJobs(invocation);
    return {};
}

Result<> exportDeadLettersCommand(const Invocation &invocation,
                                  const DeadLetterArguments &arguments)
{
    WEIR_TRY(confirmReplacing(invocation, arguments.file, arguments.force));
    WEIR_ASSIGN(auto file, deadletters::LetterExport::create(arguments.file));
    ProgressBar bar("Exporting");
    std::int64_t written = 0;
    WEIR_TRY(visitSelected(invocation, arguments, [&](const Message &letter) {
        file.add(letter);
        bar.show(++written, 0, [written] { return counted(written, "dead letter"); });
        return true;
    }));
    bar.wipe();
    WEIR_TRY(file.finish());
    printResult(invocation,
                json::Node::object().add("exported", written).add("file", arguments.file),
                fmt::format("Exported {} to {}.", counted(written, "dead letter"), arguments.file));
    return {};
}

} // namespace weir::app
