#pragma once

#include "core/bus/batcher.h"
#include "core/operations/deadletters/plan/copy.h"
#include "core/operations/deadletters/run/job_progress.h"
#include "core/operations/deadletters/run/selective_receiver.h"
#include "core/project/workspace/routing.h"

namespace weir::deadletters {

/// Gives a job's letters and their copies to the batcher, and keeps the journal ahead of each step
/// that cannot be undone. Owned by the job's thread, for the life of one route.
///
/// A letter that the bus refuses is marked as failed and stays where it is. After an error, each
/// item's state says how far it may have got, and the route must be closed.
class Mover
{
public:
    struct Parts
    {
        JobProgress &progress;
        workspace::Routing &routing;
        keys::Withdrawals &withdrawals;
        const bus::StepObserver &observer;
        bool &mayUseTransactions; ///< False once the bus has refused one from this queue.
    };

    Mover(bus::Route &route, const Parts &parts);

    /// Replays or discards. A letter that is not on the bus is only sent.
    Result<> move(std::vector<Picked> letters);
    /// `move` may leave a batch under way, so that the bus works while the next is made ready.
    /// This waits for it, and must be called before the route closes.
    Result<> catchUp() { return advanceUntil(0); }
    /// Sends saved copies, and removes nothing.
    Result<> sendSaved(std::span<Item *const> items);
    /// Tells the dedupe stages. Call it before letters are removed without a transaction.
    Result<> withdraw(const std::vector<Picked *> &letters);

private:
    using Moves = std::span<bus::Move>;

    Result<Message> deliverableCopyOf(const Picked &picked);
    Result<> addWithdrawals(const std::vector<Picked *> &letters);
    Result<> startTransaction(Moves moves);
    Result<> moveStepByStep(Moves moves);
    Result<> advanceUntil(std::size_t batchesLeft);
    Result<> noteStep(bus::Step step, bus::Batcher::Batch &batch);
    Result<bus::Batcher::Remedy> remedyFor(const bus::Move &move,
                                           const bus::Batcher::Refusal &refusal) const;
    Result<> noteAccepted(Moves moves);
    Result<> noteFinished(Moves moves);
    void leaveInQueue(const Picked &picked, const Error &refusal);
    Result<> accountForLeftovers(const Error &failure);
    bool isVerdict(const Error &error) const;

    bus::Route &m_route;
    Parts m_parts;
    JobProgress &m_progress = m_parts.progress;
    const Request &m_request = m_progress.job().request;
    Copier m_copier{m_request};
    bus::Batcher m_batcher;
    bool m_inTransaction = false; ///< Of all that is under way.
};

} // namespace weir::deadletters
