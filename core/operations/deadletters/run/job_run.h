#pragma once

#include "core/operations/deadletters/plan/supersession.h"
#include "core/operations/deadletters/run/mover.h"
#include "core/operations/deadletters/run/queue_peeker.h"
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
    Result<> workThrough(std::vector<Item *> items);
    Result<> removeFromQueue(std::span<Item *const> items);
    Result<> workWithoutReceiver(std::span<Item *const> items);
    std::unique_ptr<SelectiveReceiver> receiverFor(bus::Route &route,
                                                   std::span<Item *const> items) const;
    Result<> pickAndMove(bus::Route &route, Mover &mover, std::span<Item *const> items);

    Result<> accountForGone(const std::vector<Item *> &gone);
    bool mayWaitFor(const std::vector<Item *> &busy);
    Result<> skipSuperseded(bus::Route &route, std::vector<Picked> &batch);
    Result<> checkTransfers();

    std::size_t batchSize() const;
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
    bool m_mayBeDiverted = false;
    SteadyClock::time_point m_nextBatch;
    SteadyClock::time_point m_rulesReadAt = SteadyClock::now();
    SteadyClock::time_point m_nextTransferCheck;
    std::optional<SteadyClock::time_point> m_busySince;
    int m_busyPasses = 0;
};

} // namespace weir::deadletters
