#include "core/engine/dedupe/stage/store_executor.h"

#include <algorithm>

namespace weir::engine {

using dedupe::Case;

Future<> StoreExecutor::judge(Judgement &judgement)
{
    return start({&judgement, &judgement.cases});
}

Future<> StoreExecutor::confirm(std::vector<Case> &cases)
{
    return start({nullptr, &cases});
}

Future<> StoreExecutor::start(const Request &request)
{
    const auto shared = std::make_shared<Request>(request);
    m_waiting.update([&shared](Requests &waiting) { waiting.push_back(shared); });
    return m_executor.start([this, shared] {
        if (!shared->outcome)
            workOff();
        return *shared->outcome;
    });
}

void StoreExecutor::workOff()
{
    Requests confirmations;
    Requests judgements;
    m_waiting.update([&](Requests &waiting) {
        for (std::shared_ptr<Request> &request : std::exchange(waiting, {}))
            (request->judgement ? judgements : confirmations).push_back(std::move(request));
    });
    workOff(confirmations, false);
    workOff(judgements, true);
}

void StoreExecutor::workOff(const Requests &requests, bool judges)
{
    if (requests.empty())
        return;
    std::vector<Case> all;
    std::size_t count = 0;
    for (const std::shared_ptr<Request> &request : requests)
        count += request->cases->size();
    all.reserve(count);
    for (const std::shared_ptr<Request> &request : requests) {
        for (std::size_t i = 0; i < request->cases->size(); ++i) {
            Case &current = all.emplace_back(std::move((*request->cases)[i]));
            if (judges)
                readBody(current, request->judgement->inputs[i].message);
        }
    }
    const Result<> outcome = judges ? judgeAll(requests, all) : m_store.confirm(all);
    auto next = all.begin();
    for (const std::shared_ptr<Request> &request : requests) {
        for (Case &current : *request->cases)
            current = std::move(*next++);
        request->outcome = outcome;
    }
}

void StoreExecutor::readBody(Case &current, const Message &input)
{
    current.content = dedupe::deletedContent();
    if (current.isAbsence)
        return;
    current.feed = dedupe::FeedMark::of(input);
    current.deletes = current.feed.hasChange && dedupe::isDeletion(input);
    if (m_looksForDeletions || current.feed.isSnapshot)
        current.input = &input;
    Message::Body body = input.body();
    if (!current.deletes)
        current.content = m_fields.digestOf(body, m_store.seed());
    current.body = std::move(body.bytes);
}

Result<> StoreExecutor::judgeAll(const Requests &requests, std::vector<Case> &cases)
{
    std::vector<dedupe::Key> withdrawn;
    std::vector<dedupe::Decision> decisions;
    for (const std::shared_ptr<Request> &request : requests) {
        std::ranges::copy(request->judgement->withdrawn, std::back_inserter(withdrawn));
        std::ranges::copy(request->judgement->decisions, std::back_inserter(decisions));
    }
    if (!withdrawn.empty())
        WEIR_TRY(m_store.withdraw(withdrawn));
    if (m_looksForDeletions)
        WEIR_TRY(m_snapshots.follow(cases, decisions));
    const std::optional<dedupe::Evidence> &evidence = requests.back()->judgement->evidence;
    WEIR_TRY(m_store.judge(cases, evidence ? &*evidence : nullptr));
    return m_looksForDeletions ? m_snapshots.countNewKeys(cases) : Result<>();
}

// What fails here fails the next verdicts too, or else can wait.
void StoreExecutor::pruneLedger()
{
    if (SteadyClock::now() < m_nextPruning)
        return;
    m_nextPruning = SteadyClock::now() + std::chrono::seconds(30);
    std::ignore = m_executor.start([this] { return m_ledger.prune(); });
}

} // namespace weir::engine
