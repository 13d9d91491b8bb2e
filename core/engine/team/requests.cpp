#include "core/engine/team/requests.h"

#include "core/support/json/encode.h"
#include "core/support/retry.h"
#include "core/support/storage/folder.h"
#include "core/support/text.h"

namespace weir::team {
namespace {

Result<json::Node> outcomeIn(const json::Node &answer, const EngineReport &engine)
{
    if (const json::Node *value = answer.find("value"))
        return *value;
    return fail(answer["bad_input"].text == "true" ? ErrorKind::BadInput : ErrorKind::Refused,
                "{} says: {}", engine.name(), oneLine(answer["error"].text, 1000));
}

} // namespace

json::Node answerNote(const std::string &request, const std::string &engine,
                      const Result<json::Node> &outcome)
{
    json::Node note = json::Node::object().add("request", request).add("engine", engine);
    if (outcome)
        return note.add("value", *outcome);
    return note.add("error", outcome.error().message)
        .add("bad_input", json::Node::boolean(outcome.error().kind == ErrorKind::BadInput));
}

Result<std::vector<Result<json::Node>>> ask(Channel &channel,
                                            const std::vector<EngineReport> &engines,
                                            const std::string &verb, const json::Node &arguments,
                                            Milliseconds timeout)
{
    Request request{
        .verb = verb, .by = storage::operatorName(), .arguments = json::compact(arguments)};
    std::vector<Result<json::Node>> answers;
    for (const EngineReport &engine : engines) {
        request.engines.push_back(engine.id);
        answers.emplace_back(fail(ErrorKind::Transient, "{} did not answer within {} s.",
                                  engine.name(), timeout.count() / 1000));
    }
    WEIR_TRY(channel.read(dialect::answerLog, {})); // It then misses none.
    WEIR_ASSIGN(const std::string id,
                channel.post(dialect::controlLog, requestKind, json::encode(request)));

    std::set<std::string> awaited(request.engines.begin(), request.engines.end());
    const auto deadline = SteadyClock::now() + timeout;
    for (int look = 1; !awaited.empty() && SteadyClock::now() < deadline; ++look) {
        if (!channel.wait(retryDelay(look, Milliseconds(20), Milliseconds(300))))
            return fail(ErrorKind::Cancelled, "Stopped before all had answered.");
        for (const Note &note : channel.read(dialect::answerLog).value_or(std::vector<Note>())) {
            const std::string &sender = note.body["engine"].text;
            if (note.kind != answerKind || note.body["request"].text != id
                || awaited.erase(sender) == 0)
                continue;
            const auto index =
                std::ranges::find(engines, sender, &EngineReport::id) - engines.begin();
            answers[index] = outcomeIn(note.body, engines[index]);
        }
    }
    return answers;
}

Result<json::Node> askOne(Channel &channel, const EngineReport &engine, const std::string &verb,
                          const json::Node &arguments, Milliseconds timeout)
{
    WEIR_ASSIGN(const auto answers, ask(channel, {engine}, verb, arguments, timeout));
    return answers.front();
}

} // namespace weir::team
