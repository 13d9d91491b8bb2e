#include "app/suggestion.h"
#include "app/weirctl/command.h"
#include "app/weirctl/message_output.h"
#include "app/weirctl/state_origin.h"
#include "app/weirctl/terminal.h"
#include "core/engine/dedupe/comparison.h"
#include "core/engine/dedupe/keys/key_access.h"
#include "core/operations/archive/message_json.h"
#include "core/support/text.h"

namespace weir::app {
namespace {

using dedupe::KeyRecord;
using json::Node;

using StageKeys = keys::KeyAccess;

Result<std::vector<StageKeys>> openStates(const Invocation &invocation,
                                          const KeysArguments &arguments)
{
    const workspace::Workspace &workspace = *invocation.workspace;
    const std::string &only = arguments.stage;
    WEIR_ASSIGN(const team::Crew crew, crewFor(invocation, arguments.local));
    std::vector<StageKeys> states;
    for (const project::DedupeSettings &stage : keys::stagesInSight(workspace, crew)) {
        if (!only.empty() && stage.name != only)
            continue;
        WEIR_ASSIGN(
            StageKeys state,
            keys::reachKeys(workspace, crew, stage, invocation.stop).map_error(withLocalHint));
        if (!crew.engines.empty())
            printNote(
                fmt::format("The keys of the stage {} come from {}.", stage.name, state.origin()));
        if (state.predatesHistory)
            printWarnings({fmt::format("This data folder's state of the stage {} is so old that "
                                       "another engine may have run it since.",
                                       stage.name)});
        states.push_back(std::move(state));
    }
    if (states.empty())
        return fail(ErrorKind::BadInput, "The project has no dedupe stage{}.",
                    only.empty() ? "" : " '" + only + "'");
    return states;
}

std::string nearestProcess(const std::vector<StageKeys> &states, const std::string &typed)
{
    std::vector<std::string> names;
    for (const StageKeys &state : states) {
        for (const auto &known :
             state.browser.processes().value_or(std::vector<dedupe::ProcessCount>()))
            names.push_back(known.process);
    }
    return didYouMean(typed, names);
}

std::string lastSeenText(const KeyRecord &record)
{
    return record.wasSeen() ? isoText(record.lastSeen) : "not since its import";
}

Node toJson(const StageKeys &state)
{
    Node object = Node::object().add("stage", state.settings.name);
    return state.engine ? object.add("engine", state.engine->name()) : object;
}

Node toJson(const StageKeys &state, const KeyRecord &record)
{
    return toJson(state)
        .add("process", record.key.process)
        .add("key", record.key.id)
        .add("last_seen", isoText(record.lastSeen))
        .add("sequence", record.sequence)
        .add("confirmed", Node::boolean(record.confirmed))
        .add("deleted", Node::boolean(record.isDeleted()));
}

// Each of these three gives whether it found anything.
Result<bool> showProcesses(const StageKeys &state, bool asJson)
{
    WEIR_ASSIGN(const auto processes, state.browser.processes());
    Rows rows = {{"Stage", "Process", "Keys"}};
    for (const auto &[process, keys] : processes) {
        if (asJson)
            printJson(toJson(state).add("process", process).add("keys", keys));
        rows.push_back({state.settings.name, displayText(process), grouped(keys)});
    }
    if (!asJson && !processes.empty())
        printTable(rows, 2);
    return !processes.empty();
}

Result<bool> showProcess(const StageKeys &state, const std::string &process,
                         const Invocation &invocation)
{
    bool foundAny = false;
    bool isRead = true;
    const auto print = [&](const dedupe::StoredKey &key) -> Result<> {
        const KeyRecord &record = key.record;
        foundAny = true;
        isRead = invocation.json ? printJson(toJson(state, record))
                                 : printLine(fmt::format("{:24}  {}{}", lastSeenText(record),
                                                         displayText(record.key.id),
                                                         record.isDeleted() ? "  (deleted)" : ""));
        if (!isRead || invocation.stop.stop_requested())
            return fail(ErrorKind::Cancelled, "Stopped.");
        return {};
    };
    const Result<> outcome = state.browser.forEach(process, dedupe::Bodies::Without, print);
    if (isRead)
        WEIR_TRY(outcome);
    return foundAny;
}

Result<bool> showKey(const StageKeys &state, const dedupe::Key &key, bool asJson)
{
    WEIR_ASSIGN(const std::optional<KeyRecord> record, state.browser.find(key));
    if (!record)
        return false;
    WEIR_ASSIGN(const std::optional<dedupe::KeptContent> content, state.browser.contentOf(*record));

    Node object = toJson(state, *record);
    Rows rows = {{"Stage", state.settings.name},
                 {"Process", displayText(key.process)},
                 {"Key", displayText(key.id)},
                 {record->isDeleted() ? "Deleted" : "Last seen", lastSeenText(*record)},
                 {"Forwarded", record->confirmed ? "confirmed"
                               : record->isDeleted()
                                   ? "not confirmed, so the next snapshot deletes it again"
                                   : "not confirmed, so its next message goes out as changed"}};
    if (content) {
        archive::addBytes(object.add("changed", isoText(content->changed)), "body", content->body);
        rows.push_back({"Last changed", isoText(content->changed)});
        rows.push_back({"Content", displayText(content->body)});
    } else {
        rows.push_back({"Content", "not kept"});
    }
    if (content && content->previous) {
        archive::addBytes(object, "previous_body", *content->previous);
        const auto differences =
            dedupe::Comparison(state.settings).differences(*content->previous, content->body);
        if (differences && !differences->empty())
            rows.push_back({"What changed", displayText(json::summary(*differences))});
        else
            rows.push_back({"Before", displayText(*content->previous)});
    }
    asJson ? void(printJson(object)) : printTable(rows, 2);
    return true;
}

} // namespace

Result<> showKeysCommand(const Invocation &invocation, const KeysArguments &arguments)
{
    WEIR_ASSIGN(const auto states, openStates(invocation, arguments));
    bool foundAny = false;
    for (const StageKeys &state : states) {
        WEIR_ASSIGN(
            const bool found,
            arguments.key ? showKey(state, {arguments.process, *arguments.key}, invocation.json)
            : arguments.process.empty() ? showProcesses(state, invocation.json)
                                        : showProcess(state, arguments.process, invocation));
        foundAny = foundAny || found;
    }
    if (foundAny)
        return {};
    if (arguments.key)
        return fail(ErrorKind::NotFound, "No key '{}' is known for the process '{}'.",
                    displayText(*arguments.key), displayText(arguments.process));
    printNote(arguments.process.empty() ? "No keys are known on this bus yet."
                                        : fmt::format("No keys are known for the process '{}'.{}",
                                                      displayText(arguments.process),
                                                      nearestProcess(states, arguments.process)));
    return {};
}

Result<> forgetKeysCommand(const Invocation &invocation, const KeysArguments &arguments)
{
    WEIR_TRY(confirmChange(invocation, arguments.process));
    WEIR_ASSIGN(const auto states, openStates(invocation, arguments));
    std::int64_t forgotten = 0;
    for (const StageKeys &state : states) {
        WEIR_ASSIGN(const std::int64_t count,
                    state.browser.forget(arguments.process, arguments.key));
        forgotten += count;
    }
    if (invocation.json)
        printJson(Node::object().add("forgotten", forgotten));
    else
        printLine(forgotten == 0 ? "There was no such key to forget."
                                       + nearestProcess(states, arguments.process)
                                 : fmt::format("Forgot {}.", counted(forgotten, "key")));
    return {};
}

} // namespace weir::app
