#pragma once

#include "core/operations/deadletters/plan/supersession.h"
#include "core/operations/deadletters/run/diversions.h"
#include "core/operations/deadletters/run/mover.h"
#include "core/operations/deadletters/run/runner.h"
#include "core/project/workspace/routing.h"
#include "core/support/retry.h"

namespace weir::deadletters {

/// One run of a job, from its start or a resume to its end: the trial, the pace, pauses and lost
/// connections. Owned by the job's thread.
class JobRun
{
public:
    JobRun(const workspace::Workspace &workspace, JobProgress &jobProgress, JobControl &control,
           const std::stop_token &stop);

    Result<> run(bool isResumed);

private:
    using Phase = JobStatus::Phase;

    Result<> work();
    Result<> runTrial();
    Result<> workThrough(std::int64_t first, std::int64_t last);
    Result<> makePass(std::span<Wanted> items);
    std::unique_ptr<SelectiveReceiver> receiverFor(bus::Route &route,
                                                   std::span<Wanted> items) const;
    Result<> pickAndMove(bus::Route &route, Mover &mover, std::span<Wanted> items);
    Result<> awaitBatch(bus::Route &route, Mover &mover, SelectiveReceiver &selective) const;
    Result<> workWithoutReceiver(bus::Route &route, Mover &mover, std::span<Wanted> items);
    Result<> endBatch(Mover &mover, std::size_t messages);

    Result<> forEachItem(std::span<const std::int64_t> numbers,
                         const std::function<void(Item &)> &visit);
    Result<> accountForGone(const std::vector<std::int64_t> &gone);
    Result<bool> mayWaitFor(const std::vector<std::int64_t> &busy);
    Result<> loadItems(std::vector<Picked> &batch) const;
    Result<> skipSuperseded(bus::Route &route, std::vector<Picked> &batch);

    std::size_t batchSize(const bus::Route &route) const;
    void countTowardsPace(std::size_t messages);
    Result<> awaitTurn(bus::Connection &connection);
    bool isInterrupted() const;
    void report(Phase phase);
    Result<> finish(Result<> outcome);

    const workspace::Workspace &m_workspace;
    JobProgress &m_progress;
    const Request &m_request;
    JobControl &m_control;
    std::stop_token m_stop;
    workspace::Routing m_routing;
    keys::Withdrawals m_withdrawals;
    bool m_mayUseTransactions = true;
    const Mover::Parts m_moverParts{m_progress, m_routing, m_withdrawals, m_control.observer,
                                    m_mayUseTransactions};
    QueuePeeker m_peeker;
    Supersession m_supersession;
    Backoff m_backoff{std::chrono::minutes(1)};
    Diversions m_diversions{m_peeker, m_progress};
    SteadyClock::time_point m_began = SteadyClock::now();
    bool m_hasBegunABatch = false;
    SteadyClock::time_point m_nextBatch;
    SteadyClock::time_point m_rulesReadAt = SteadyClock::now();
    std::optional<SteadyClock::time_point> m_busySince;
    int m_busyPasses = 0;
};

} // namespace weir::deadletters
