#pragma once

#include "core/operations/deadletters/plan/copy.h"
#include "core/operations/deadletters/run/job_progress.h"
#include "core/operations/deadletters/run/selective_receiver.h"
#include "core/project/workspace/routing.h"

namespace weir::deadletters {

/// Sends the copies of a batch and removes its letters, in an order that can lose neither.
/// Owned by the job's thread.
///
/// A letter that the bus refuses is marked as failed and stays where it is. After an error, each
/// item's state says how far it may have got, and the route must be closed.
class Mover
{
public:
    Mover(JobProgress &jobProgress, workspace::Routing &routing, keys::Withdrawals &withdrawals)
        : m_progress(jobProgress), m_routing(routing), m_withdrawals(withdrawals),
          m_copier(jobProgress.job().request)
    {}

    /// False once the bus has refused a transaction from this queue.
    bool mayUseTransactions() const { return m_mayUseTransactions; }

    /// Replays or discards.
    Result<> move(bus::Route &route, std::vector<Picked> batch);
    /// `move` may leave its commit under way, so that the bus works while the next batch is made
    /// ready. This waits for it, and must be called before the route closes.
    Result<> catchUp(bus::Route &route);
    /// Sends saved copies, and removes nothing.
    Result<> sendSaved(bus::Connection &connection, std::span<Item *const> items);
    /// Tells the dedupe stages. Call it before a letter is removed without a transaction.
    Result<> withdraw(Item &item, const Message &letter);

private:
    using Batch = std::vector<Picked *>;
    using SenderSource = std::function<Result<bus::Sender *>(const std::string &entity)>;

    struct Sending
    {
        Picked *picked;
        bus::Sender *sender;
        bus::Answer answer;
        bool isAttachRefused = false;
    };

    struct Commit
    {
        bus::Answer answer;
        std::vector<Picked> batch; ///< Without the letters.
    };

    Result<> moveByPartition(bus::Route &route, const Batch &batch);
    Result<> moveInTransaction(bus::Route &route, Batch batch);
    Result<> moveStepByStep(bus::Route &route, const Batch &batch);
    Result<> addWithdrawals(const Batch &batch);
    Result<> withdraw(const Batch &batch);
    Result<> sendInTransaction(bus::Route &route, Batch &batch, const std::string &transaction,
                               std::vector<keys::Withdrawals::Notice> notices);
    Result<> remove(bus::Route &route, const Batch &batch);
    Result<> giveUpTransactions(bus::Route &route, const Batch &batch, const Error &refusal);

    Result<Message> deliverableCopyOf(const Picked &picked);
    std::vector<Sending> send(const Batch &batch, const SenderSource &senderTo,
                              const std::string &transaction);
    Result<> sendAndAwait(bus::Connection &connection, const Batch &batch,
                          const SenderSource &senderTo);

    JobProgress &m_progress;
    workspace::Routing &m_routing;
    keys::Withdrawals &m_withdrawals;
    Copier m_copier;
    bool m_mayUseTransactions = true;
    std::optional<Commit> m_commit;
    std::optional<bus::Answer> m_nextTransaction; ///< Declared ahead, only while there is a commit.
};

} // namespace weir::deadletters
