#include "tests/support/workbench.h"

#include "core/bus/route.h"
#include "core/operations/deadletters/plan/preview_text.h"
#include "core/project/workspace/workspace.h"
#include "tests/support/testing.h"

namespace weir::testing {

using namespace deadletters;

void rejectAll(const workspace::Workspace &workspace, const std::string &entity,
               const std::string &reason, const std::string &description)
{
    const auto connection = must(workspace.connect({}));
    std::int64_t left = countsOf(workspace, entity).active;
    const auto receiver = must(bus::Receiver::open(*connection, entity));
    while (left > 0) {
        receiver->prefetch(std::min<std::int64_t>(left, 100)); // Few enough for short locks.
        must(connection->waitUntil([&] { return receiver->available() > 0; }));
        std::vector<bus::Answer> answers;
        for (const bus::Received &received : receiver->take(SIZE_MAX))
            answers.push_back(
                receiver->settle(received.lock, bus::settlement::deadLetter(reason, description)));
        must(connection->waitUntil([&] { return bus::allReady(answers); }));
        must(bus::firstFailure(answers));
        left -= std::ssize(answers);
    }
    must(receiver->releaseAll());
    connection->close();
}

void bury(const workspace::Workspace &workspace, const std::string &entity,
          const std::vector<Message> &messages, const std::string &reason,
          const std::string &description)
{
    send(workspace, dialect::topLevelEntity(entity), messages);
    const std::int64_t expected = countsOf(workspace, entity).deadLetters + std::ssize(messages);
    rejectAll(workspace, entity, reason, description);
    if (!workspace.capabilities().locks) // The bus moves them afterwards.
        waitUntil([&] { return countsOf(workspace, entity).deadLetters == expected; });
}

std::vector<Message> identified(const Texts &bodies)
{
    std::vector<Message> messages;
    for (const std::string &body : bodies)
        messages.emplace_back(Message::withBody(body))
            .setField(Message::Field::MessageId, Value::text(body));
    return messages;
}

Workbench::Workbench(const workspace::Workspace &workspace, const std::string &entity,
                     dialect::SubQueue subQueue)
    : m_workspace(workspace), m_queue{entity, subQueue}
{}

Listing Workbench::scan(const Query &query) const
{
    const Cache cache = must(Cache::open(m_workspace, m_queue));
    must(cache.scan([](std::int64_t) {}, {}));
    return must(cache.list(query, {}));
}

Preview Workbench::preview(Request request, const Query &query) const
{
    request.source = m_queue;
    return must(deadletters::preview(m_workspace, std::move(request), scan(query).sequences,
                                     [](std::int64_t) {}, {}));
}

Workbench::Outcome Workbench::carryOut(Preview preview, const std::stop_token &stop)
{
    control.status.update([](JobStatus &status) { status = {}; });
    const Result<> result = runJob(m_workspace, std::move(preview), control, stop);
    return {control.status.copy().job, result ? "" : result.error().message};
}

Workbench::Outcome Workbench::resume(std::int64_t job, const std::optional<Pace> &pace)
{
    const Result<> result = resumeJob(m_workspace, job, pace, control, {});
    return {control.status.copy().job, result ? "" : result.error().message};
}

std::string textOf(const Preview &preview)
{
    std::string text = headlineOf(preview, "the bus");
    for (const Fact &fact : factsOf(preview))
        text += '\n' + fact.label + ": " + fact.text;
    return text + '\n';
}

} // namespace weir::testing
