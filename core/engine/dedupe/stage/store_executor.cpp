#include "core/engine/dedupe/stage/store_executor.h"

#include <algorithm>

namespace weir::engine {

using dedupe::Case;

Errands::Ticket StoreErrands::judge(Judgement &judgement)
{
    return start({&judgement, &judgement.cases});
}

Errands::Ticket StoreErrands::confirm(std::vector<Case> &cases)
{
    return start({nullptr, &cases});
}

Errands::Ticket StoreErrands::start(const Job &job)
{
    const auto shared = std::make_shared<Job>(job);
    m_waiting.update([&shared](Jobs &waiting) { waiting.push_back(shared); });
    return m_errands.start([this, shared] {
        if (!shared->outcome)
            workOff();
        return *shared->outcome;
    });
}

void StoreErrands::workOff()
{
    Jobs confirmations;
    Jobs judgements;
    m_waiting.update([&](Jobs &waiting) {
        for (std::shared_ptr<Job> &job : std::exchange(waiting, {}))
            (job->judgement ? judgements : confirmations).push_back(std::move(job));
    });
    workOff(confirmations, false);
    workOff(judgements, true);
}

void StoreErrands::workOff(const Jobs &jobs, bool judges)
{
    if (jobs.empty())
        return;
    std::vector<Case> all;
    all.reserve(jobs.size() * jobs.front()->cases->size());
    std::vector<dedupe::Key> withdrawn;
    for (const std::shared_ptr<Job> &job : jobs) {
        if (judges)
            std::ranges::copy(job->judgement->withdrawn, std::back_inserter(withdrawn));
        for (std::size_t i = 0; i < job->cases->size(); ++i) {
            Case &current = all.emplace_back(std::move((*job->cases)[i]));
            if (!judges)
                continue;
            Message::Body body = job->judgement->inputs[i].message.body();
            current.content = m_comparison.digestOf(body, m_store.seed());
            current.body = std::move(body.bytes);
        }
    }

    Result<> outcome = withdrawn.empty() ? Result<>() : m_store.withdraw(withdrawn);
    if (!judges) {
        outcome = m_store.confirm(all);
    } else if (outcome) {
        const std::optional<dedupe::Evidence> &evidence = jobs.back()->judgement->evidence;
        outcome = m_store.judge(all, evidence ? &*evidence : nullptr);
    }
    auto next = all.begin();
    for (const std::shared_ptr<Job> &job : jobs) {
        for (Case &current : *job->cases)
            current = std::move(*next++);
        job->outcome = outcome;
    }
}

} // namespace weir::engine
