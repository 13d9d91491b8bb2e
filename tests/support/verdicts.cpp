#include "tests/support/verdicts.h"

#include "core/support/text.h"
#include "tests/support/testing.h"

namespace weir::testing {

using dedupe::Case;

std::vector<Case> batchOf(const QString &messages)
{
    std::vector<Case> batch;
    for (const QString &whole : messages.split(' ')) {
        const QString message = whole.section('@', 0, 0);
        const std::string body = message.left(1).toStdString();
        const QString key = message.contains(':') ? message.section(':', 1) : "k";
        batch.push_back({.key = {"P", key.toStdString()},
                         .position = {message.section(':', 0, 0).mid(1).toInt(), 1},
                         .content = Digest::of(body),
                         .body = body,
                         .session = whole.section('@', 1).toStdString()});
    }
    return batch;
}

std::string judge(dedupe::StateStore &store, std::vector<Case> batch, Commit commit)
{
    must(store.judge(batch, nullptr));
    if (commit == Commit::Succeeds)
        must(store.confirm(batch));
    std::vector<std::string> verdicts;
    verdicts.reserve(batch.size());
    for (const Case &judged : batch)
        verdicts.emplace_back(std::array{"new", "changed", "duplicate", "stale",
                                         "dead"}[std::size_t(judged.verdict)]);
    return joined(verdicts, " ");
}

std::string judge(dedupe::StateStore &store, const QString &messages, Commit commit)
{
    return judge(store, batchOf(messages), commit);
}

} // namespace weir::testing
