#include "app/weirctl/command.h"
#include "app/weirctl/message_output.h"
#include "app/weirctl/state_origin.h"
#include "app/weirctl/terminal.h"
#include "core/engine/consumer/readmodel/model_access.h"
#include "core/operations/archive/message_json.h"
#include "core/support/text.h"

namespace weir::app {
namespace {

using readmodel::Entry;

json::Node toJson(const Entry &entry, const std::string &body)
{
    constexpr std::array stateNames = {"done", "retrying", "failed", "waiting"};
    json::Node steps = json::Node::object();
    for (const readmodel::Step &step : entry.steps)
        steps.add(step.consumer, json::Node::object()
                                     .add("state", stateNames.at(std::size_t(step.state)))
                                     .add("detail", step.detail));
    json::Node object = json::Node::object();
    object.add("path", entry.place.path())
        .add("kind", entry.place.kind == readmodel::Kind::Document ? "document" : "record")
        .add("folder", entry.place.folder)
        .add("name", entry.place.name)
        .add("sent", isoText(entry.sent))
        .add("valid", json::Node::boolean(entry.isValid()))
        .add("steps", std::move(steps))
        .add("excerpt", entry.excerpt);
    archive::addBytes(object, "body", body);
    return object;
}

std::string entryText(const Entry &entry)
{
    return fmt::format("{}{}\n  {}", displayText(entry.place.path()),
                       entry.isValid() ? "" : "  (failed validation)", displayText(entry.excerpt));
}

using BodyReader = std::function<Result<std::optional<readmodel::Body>>(const readmodel::Place &)>;

Result<> printHits(const Invocation &invocation, const QueryArguments &arguments,
                   const std::function<Result<>(const readmodel::Reader::Visitor &)> &search,
                   const BodyReader &bodyOf)
{
    std::int64_t shown = 0;
    std::int64_t hidden = 0;
    Result<> printed;
    WEIR_TRY(search([&](const Entry &entry) {
        if (!entry.isValid() && !arguments.all)
            return ++hidden > 0;
        if (shown++ >= arguments.limit || invocation.stop.stop_requested())
            return false;
        if (!invocation.json)
            return printLine(entryText(entry));
        const auto body = bodyOf(entry.place);
        printed = body.map([](const auto &) {});
        return body && printJson(toJson(entry, body->value_or(readmodel::Body()).bytes));
    }));
    if (hidden > 0)
        printNote(fmt::format("Left out {} that failed validation; --all shows those too.",
                              grouped(hidden)));
    else if (shown == 0 && !invocation.json)
        printNote("Nothing in the read model has all of these words.");
    return printed;
}

} // namespace

Result<> queryCommand(const Invocation &invocation, const QueryArguments &arguments)
{
    const workspace::Workspace &workspace = *invocation.workspace;
    const readmodel::Query query{joined(arguments.words, " ")};
    WEIR_ASSIGN(const team::Crew crew, crewFor(invocation, arguments.local));
    WEIR_ASSIGN(const auto holders,
                readmodel::Holders::among(crew, workspace).map_error(withLocalHint));
    if (!crew.engines.empty())
        printNote(fmt::format("The read model comes from {}.", holders.origin()));
    if (holders.engines.empty()) {
        WEIR_ASSIGN(const readmodel::Reader reader,
                    workspace.readModelPath().and_then(readmodel::Reader::open));
        return printHits(
            invocation, arguments, [&](const auto &visit) { return reader.search(query, visit); },
            [&reader](const readmodel::Place &place) { return reader.bodyOf(place); });
    }
    readmodel::JointReader reader(workspace, holders, invocation.stop);
    WEIR_ASSIGN(readmodel::Gathering hits, reader.search(query));
    printWarnings(hits.warnings);
    const auto visitHits = [&hits](const readmodel::Reader::Visitor &visit) {
        std::ignore = std::ranges::all_of(hits.entries, visit);
        return Result<>();
    };
    return printHits(invocation, arguments, visitHits,
                     [&reader](const readmodel::Place &place) { return reader.bodyOf(place); });
}

} // namespace weir::app
