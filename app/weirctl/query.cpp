#include "app/weirctl/command.h"
#include "app/weirctl/message_output.h"
#include "app/weirctl/terminal.h"
#include "core/engine/consumer/readmodel/reader.h"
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

std::string toText(const Entry &entry)
{
    return fmt::format("{}{}\n  {}", displayText(entry.place.path()),
                       entry.isValid() ? "" : "  (failed validation)", displayText(entry.excerpt));
}

} // namespace

Result<> queryCommand(const Invocation &invocation, const QueryArguments &arguments)
{
    WEIR_ASSIGN(const readmodel::Reader reader,
                invocation.workspace->readModelPath().and_then(readmodel::Reader::open));
    std::int64_t shown = 0;
    std::int64_t hidden = 0;
    Result<> printed;
    WEIR_TRY(reader.search({joined(arguments.words, " ")}, [&](const Entry &entry) {
        if (!entry.isValid() && !arguments.all)
            return ++hidden > 0;
        if (shown++ >= arguments.limit || invocation.stop.stop_requested())
            return false;
        if (!invocation.json)
            return printLine(toText(entry));
        const auto body = reader.bodyOf(entry.id);
        printed = body.map([](const auto &) {});
        return body && printJson(toJson(entry, body->value_or("")));
    }));
    if (hidden > 0)
        printNote(fmt::format("Left out {} that failed validation; --all shows those too.",
                              grouped(hidden)));
    else if (shown == 0 && !invocation.json)
        printNote("Nothing in the read model has all of these words.");
    return printed;
}

} // namespace weir::app
