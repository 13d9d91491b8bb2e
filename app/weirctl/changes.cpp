#include "app/weirctl/ledger.h"
#include "app/weirctl/message_output.h"
#include "app/weirctl/terminal.h"
#include "core/operations/feeds/export_changes.h"
#include "core/project/workspace/editing.h"
#include "core/support/text.h"

#include <QDateTime>

namespace weir::app {
namespace {

Result<Timestamp> sinceFrom(const std::string &text)
{
    if (matches(text, R"([0-9]{1,5}[smhdw])")) {
        constexpr std::array seconds{1, 60, 3600, 86'400, 604'800};
        const std::size_t unit = std::string_view("smhdw").find(text.back());
        return now() - std::chrono::seconds(std::stoll(text) * seconds.at(unit));
    }
    const QDateTime time = QDateTime::fromString(QString::fromStdString(text), Qt::ISODateWithMs);
    if (!time.isValid())
        return fail(ErrorKind::BadInput,
                    "--since takes a date such as 2026-03-31, a time such as 2026-03-31T06:00Z, or "
                    "an age such as 12h or 7d, but not '{}'.",
                    oneLine(text, 60));
    return fromUnixMs(time.toMSecsSinceEpoch());
}

void printChangedFields(const ledger::Arrival &arrival, const std::string &stage)
{
    constexpr std::size_t mostShown = 10;
    Rows rows = {{"Field", "Rows changed"}};
    for (const auto &[pointer, records] : arrival.fields) {
        if (rows.size() <= mostShown)
            rows.push_back({displayText(feeds::fieldNameOf(pointer)), grouped(records)});
    }
    if (rows.size() > 1) {
        printLine("");
        printTable(rows, 1);
    }
    const std::vector<std::string> restless = arrival.restlessFields();
    for (std::size_t i = 0; i < restless.size() && i < mostShown; ++i) {
        const bool isEvery = arrival.fields[i].records >= arrival.changed + arrival.unchanged;
        printLine(fmt::format("\n{} row changed because of {}. If that is no news, ignore it:\n"
                              "  weirctl ignore {} --stage {}",
                              isEvery ? "Every" : "Nearly every",
                              displayText(feeds::fieldNameOf(restless[i])), shellWord(restless[i]),
                              shellWord(stage)));
    }
}

void printArrival(const ledger::Arrival &arrival, const std::string &heading,
                  const std::string &stage)
{
    printLine(fmt::format("{}: {} new, {} changed, {} unchanged, {} deleted.", heading,
                          grouped(arrival.added), grouped(arrival.changed),
                          grouped(arrival.unchanged), grouped(arrival.deleted)));
    if (arrival.holdsDeletions())
        printLine(fmt::format("It would delete {} of {}, which waits for you: weirctl deletions {}",
                              grouped(arrival.gone), counted(arrival.keys, "key"),
                              shellWord(arrival.process)));
    else if (arrival.deletions == dedupe::Snapshot::State::Arriving)
        printLine("The snapshot is not whole yet, so it has deleted nothing.");
    else if (arrival.deletions == dedupe::Snapshot::State::Deleting)
        printLine(fmt::format("It lacks {}, whose deletions are not all out yet. If that lasts, "
                              "the engine's warning says why.",
                              counted(arrival.gone, "key")));
    else if (arrival.deletions == dedupe::Snapshot::State::Overtaken)
        printLine("A later snapshot began before this one had deleted anything.");
    else if (arrival.deletions == dedupe::Snapshot::State::Doubted)
        printLine("The stage could not vouch for its state meanwhile, so the deletions are left to "
                  "the next snapshot.");
    else if (arrival.deletions == dedupe::Snapshot::State::Refused)
        printLine(fmt::format("{} refused the deletion of {}.", displayText(arrival.decidedBy),
                              counted(arrival.gone, "key")));
    printChangedFields(arrival, stage);
    printLine("");
}

void printFeedsSince(const StageLedger &found, Timestamp since)
{
    ledger::Arrival sum;
    std::int64_t count = 0;
    for (ledger::Arrival arrival : found.arrivals) {
        if (arrival.last < since)
            continue;
        arrival.deletions.reset();
        sum.absorb(arrival);
        ++count;
    }
    printArrival(sum, fmt::format("{} since {}", counted(count, "feed"), isoText(since)),
                 found.stage.name);
}

std::string entryLine(const ledger::Entry &entry, bool showsTime)
{
    const std::string detail =
        entry.fields.empty() ? entry.body.value_or("") : json::summary(entry.fields);
    return fmt::format("{}{:7}  {}{}{}", showsTime ? isoText(entry.time) + "  " : "",
                       ledger::nameOf(entry.change), displayText(entry.key),
                       detail.empty() ? "" : "  ", shortened(displayText(detail), 300));
}

} // namespace

Result<> listEntries(const Invocation &invocation, const LedgerArguments &arguments,
                     const StageLedger &found, ledger::Query query)
{
    ledger::Reader &reader = *found.reader;
    if (const std::string remark = ledger::remarkOnBodies(query, found.arrivals); !remark.empty())
        printNote(remark);
    query.containing = arguments.search;
    if (!arguments.file.empty()) {
        WEIR_TRY(confirmReplacing(invocation, arguments.file, arguments.force));
        WEIR_ASSIGN(const std::int64_t count,
                    feeds::exportChanges(reader, query, arguments.file, invocation.stop));
        printResult(invocation, json::Node::object().add("exported", count),
                    fmt::format("Exported {} to {}.", counted(count, "change"), arguments.file));
        return {};
    }
    query.limit = int(std::min<std::int64_t>(arguments.limit, 5000));
    std::int64_t left = arguments.limit;
    const auto print = [&](const ledger::Entry &entry) -> Result<> {
        const bool isRead = invocation.json ? printJson(feeds::toJson(entry, query.process))
                                            : printLine(entryLine(entry, query.arrival.empty()));
        left = isRead ? left - 1 : 0;
        return left > 0 ? Result<>() : fail(ErrorKind::Cancelled, "Stopped.");
    };
    const Result<> outcome =
        left > 0 ? ledger::forEachEntry(reader, query, print, invocation.stop) : Result<>();
    return left > 0 ? outcome : Result<>();
}

Result<> changesCommand(const Invocation &invocation, const LedgerArguments &arguments)
{
    ledger::Query query{.process = arguments.process};
    if (!arguments.since.empty()) {
        WEIR_ASSIGN(query.since, sinceFrom(arguments.since));
    }
    for (const auto kind :
         {ledger::Change::New, ledger::Change::Changed, ledger::Change::Deleted}) {
        if (arguments.change == ledger::nameOf(kind))
            query.change = kind;
    }
    WEIR_ASSIGN(const StageLedger found, ledgerOfProcess(invocation, arguments));
    if (found.arrivals.empty() && arguments.feed.empty() && arguments.file.empty())
        return {};
    const bool summarises = !invocation.json && arguments.file.empty();
    if (query.since) {
        if (summarises)
            printFeedsSince(found, *query.since);
        return listEntries(invocation, arguments, found, query);
    }
    const auto arrival = arguments.feed.empty() ? found.arrivals.begin()
                                                : std::ranges::find(found.arrivals, arguments.feed,
                                                                    &ledger::Arrival::id);
    if (arrival == found.arrivals.end())
        return fail(ErrorKind::BadInput,
                    "The ledger has no such feed of {}. 'weirctl feeds {}' lists what it has.",
                    displayText(arguments.process), shellWord(arguments.process));
    if (summarises)
        printArrival(
            *arrival,
            fmt::format("The {} of {}{}", arrival->isSnapshot ? "snapshot" : "feed",
                        isoText(arrival->first),
                        arrival->sender.empty() ? "" : " from " + displayText(arrival->sender)),
            found.stage.name);
    query.arrival = arrival->id;
    return listEntries(invocation, arguments, found, query);
}

Result<> ignoreCommand(const Invocation &invocation, const LedgerArguments &arguments)
{
    const std::string &path = invocation.choices.projectFile;
    if (path.empty())
        return fail(ErrorKind::BadInput,
                    "Name the project file with --config. The built-in project "
                    "cannot be changed; 'weirctl init' writes one that can.");
    WEIR_ASSIGN(const project::Project project, project::Project::load(path));
    std::vector<std::string> names(project.dedupeStages.size());
    std::ranges::transform(project.dedupeStages, names.begin(), &project::DedupeSettings::name);
    const std::string &stage =
        arguments.stage.empty() && names.size() == 1 ? names.front() : arguments.stage;
    if (names.empty())
        return fail(ErrorKind::BadInput, "The project has no dedupe stage.");
    if (std::ranges::count(names, stage) == 0)
        return fail(ErrorKind::BadInput,
                    "Name one of the project's dedupe stages with --stage: {}.",
                    joined(names, ", "));
    WEIR_TRY(workspace::ignoreField(path, stage, arguments.pointer));
    printResult(
        invocation,
        json::Node::object()
            .add("file", path)
            .add("stage", stage)
            .add("ignored", arguments.pointer),
        fmt::format(
            "The stage {} in {} ignores {}. Once its engine has been reloaded or started "
            "again, each key goes out once more, though the ledger counts only real changes.",
            stage, path, displayText(arguments.pointer)));
    return {};
}

} // namespace weir::app
