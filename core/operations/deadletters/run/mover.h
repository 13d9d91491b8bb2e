#pragma once

#include "core/bus/batcher.h"
#include "core/operations/deadletters/plan/copy.h"
#include "core/operations/deadletters/run/selective_receiver.h"
#include "core/project/workspace/routing.h"

namespace weir::deadletters {

/// Gives a job's letters and their copies to the batcher, and keeps the journal ahead of each step
/// that cannot be undone. Owned by the job's thread, for the life of one route.
///
/// Several batches are under way at once, and each starts only when the disk has what it needs.
/// Without a transaction a letter passes in two batches: one sends its copy, and one removes it.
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

    /// Begins to replay or discard. A letter that is not on the bus is only sent.
    Result<> move(std::vector<Picked> letters);
    /// Begins to send saved copies, and removes nothing.
    Result<> sendSaved(std::span<Item> items);
    /// Tells the dedupe stages. Call it before letters are removed without a transaction.
    Result<> withdraw(const std::vector<Picked *> &letters);

    bool isIdle() const { return m_flights.empty(); }
    bool hasRoom() const;
    std::size_t lettersUnderWay() const;
    /// Waits until a batch can take a step or `wakes` holds, and takes all steps that it can.
    Result<> advance(const std::function<bool()> &wakes);
    /// Finishes all that is under way, and saves. It must be called before the route closes.
    Result<> catchUp();

private:
    using Moves = std::span<bus::Move>;

    struct Flight
    {
        bus::Batcher::Batch *batch;
        Future<> saved;
        std::size_t letters = 0;
        std::size_t bytes = 0;
    };

    Result<Message> deliverableCopyOf(const Picked &picked);
    Result<> addWithdrawals(const std::vector<Picked *> &letters);
    Result<> startTransaction(Moves moves);
    Result<> startStepByStep(Moves moves);
    void startRemoval(const std::vector<Picked *> &letters);
    void launch(bus::Batcher::Batch &batch, Moves moves);
    Result<> awaitRoom();
    Result<> releaseSaved();
    Result<> noteStep(bus::Step step, bus::Batcher::Batch &batch) const;
    Result<bus::Batcher::Remedy> remedyFor(const bus::Move &move,
                                           const bus::Batcher::Refusal &refusal) const;
    Result<> noteAccepted(const std::vector<Picked *> &letters);
    Result<> noteFinished(Moves moves);
    Result<> proveRemovals();
    void leaveInQueue(Picked &picked, const Error &refusal);
    Result<> accountForLeftovers(const Error &failure);
    bool isVerdict(const Error &error) const;

    bus::Route &m_route;
    Parts m_parts;
    JobProgress &m_progress = m_parts.progress;
    const Request &m_request = m_progress.job().request;
    Copier m_copier{m_request};
    bus::Batcher m_batcher;
    std::deque<Flight> m_flights; ///< One for each of the batcher's batches.
    bool m_inTransaction = false; ///< Of all that is under way.
    std::vector<Item> m_unproven; ///< Removed, on a bus that confirms no settlement.
    SteadyClock::time_point m_provenAt = SteadyClock::now();
};

} // namespace weir::deadletters
