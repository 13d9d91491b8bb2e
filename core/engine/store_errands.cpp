#include "core/engine/store_errands.h"

#include <algorithm>

namespace weir::engine {

using dedupe::Case;

Errands::Ticket StoreErrands::judge(const std::vector<bus::Received> &inputs,
                                    std::vector<Case> &cases)
{
    return start({&inputs, &cases});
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
            (job->inputs ? judgements : confirmations).push_back(std::move(job));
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
    for (const std::shared_ptr<Job> &job : jobs) {
        for (std::size_t i = 0; i < job->cases->size(); ++i) {
            Case &current = all.emplace_back(std::move((*job->cases)[i]));
            if (!judges)
                continue;
            Message::Body body = (*job->inputs)[i].message.body();
            current.content = m_comparison.digestOf(body, m_store.seed());
            current.body = std::move(body.bytes);
        }
    }

    const Result<> outcome = judges ? m_store.judge(all) : m_store.confirm(all);
    auto next = all.begin();
    for (const std::shared_ptr<Job> &job : jobs) {
        for (Case &current : *job->cases)
            current = std::move(*next++);
        job->outcome = outcome;
    }
}

} // namespace weir::engine
