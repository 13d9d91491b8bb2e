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
    all.reserve(requests.size() * requests.front()->cases->size());
    std::vector<dedupe::Key> withdrawn;
    for (const std::shared_ptr<Request> &request : requests) {
        if (judges)
            std::ranges::copy(request->judgement->withdrawn, std::back_inserter(withdrawn));
        for (std::size_t i = 0; i < request->cases->size(); ++i) {
            Case &current = all.emplace_back(std::move((*request->cases)[i]));
            if (!judges)
                continue;
            Message::Body body = request->judgement->inputs[i].message.body();
            current.content = m_comparison.digestOf(body, m_store.seed());
            current.body = std::move(body.bytes);
        }
    }

    Result<> outcome = withdrawn.empty() ? Result<>() : m_store.withdraw(withdrawn);
    if (!judges) {
        outcome = m_store.confirm(all);
    } else if (outcome) {
        const std::optional<dedupe::Evidence> &evidence = requests.back()->judgement->evidence;
        outcome = m_store.judge(all, evidence ? &*evidence : nullptr);
    }
    auto next = all.begin();
    for (const std::shared_ptr<Request> &request : requests) {
        for (Case &current : *request->cases)
            current = std::move(*next++);
        request->outcome = outcome;
    }
}

} // namespace weir::engine
