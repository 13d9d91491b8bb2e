#pragma once

#include "core/bus/dialect/partition.h"
#include "core/bus/route.h"

namespace weir::bus {

/// The steps of a batch, in order.
enum class Step { Received, Stored, Sent, Acknowledged, CommitSent, Committed, Confirmed };

/// Called on the worker's thread after each step. An error is the worker's own from there on,
/// which is how the fault tests strike at an exact moment.
using StepObserver = std::function<Result<>(Step)>;

/// Sending a message's outputs, and taking it off the bus.
struct Move
{
    enum class State { Untouched, PerhapsSent, Sent, PerhapsGone, Gone };

    std::optional<Lock> lock; ///< Without one it only sends.
    std::vector<Outgoing> outputs;
    std::any subject; ///< What its owner knows it by.

    // As it comes back.
    State state = State::Untouched;
    Result<> result;

    // The batcher's own.
    bool isOnItsWay = false;
    bool lacksLink = false;
    std::vector<Answer> sends;
    std::optional<Answer> removal;
};

/// Carries out moves, many to a transaction and several transactions at once, none overtaking
/// another. Without transactions it sends, waits until all is accepted, and then settles. Owned by
/// the route's thread, for the life of the route.
///
/// A refusal rolls its transaction back, and the other moves go again in the same place. After a
/// failure the route must be closed.
class Batcher
{
public:
    struct Batch
    {
        enum class Phase { Waiting, Declaring, Sending, Committing };

        std::vector<Move> moves;
        bool isFilled = true;
        bool inTransaction = false;

        // The batcher's own.
        std::optional<dialect::Partition> partition;
        Phase phase = Phase::Waiting;
        Answer transaction = Answer::of("");
        Answer discharge = Answer::of("");
        std::vector<Move> leftOut; ///< Until the rollback has freed them.
        std::size_t outputs = 0;
        std::size_t lostSenders = 0; ///< The route's count before it sent.
        bool isWhole = false;        ///< Its moves may not commit apart.
        bool isSplitOff = false;
        bool goesOneByOne = false;
        SteadyClock::time_point due; ///< Of its next step.
    };

    struct Refusal
    {
        enum class Of { Link, Output, Removal };
        Of of;
        Error error;
    };
    enum class Remedy { LeaveOut, SendAgainLater };

    /// An error from one of the functions is the batcher's own.
    struct Rules
    {
        std::function<Result<>(Step, Batch &)> reached = [](Step, Batch &) { return Result<>(); };
        std::function<Result<Remedy>(const Move &, const Refusal &)> remedyFor =
            [](const Move &, const Refusal &) { return Remedy::LeaveOut; };
        /// So that after a refused commit no later one has gone through.
        bool awaitsEachCommit = false;
    };

    Batcher(Route &route, Rules rules) : m_route(route), m_rules(std::move(rules)) {}

    /// It shares a transaction with whatever else is waiting, so it never waits for company.
    void add(Move move, const std::optional<dialect::Partition> &partition);
    /// For moves that belong together. Their transaction is declared while the owner fills it.
    Batch &open(const std::optional<dialect::Partition> &partition, bool wantsTransaction = true);
    /// At once and outside a transaction, in which some brokers ignore a rejection.
    void settle(Lock lock, amqp::Outcome outcome, std::any subject);

    /// The moves in its hands.
    std::size_t size() const;
    std::size_t batches() const { return m_batches.size(); }

    bool canAdvance();
    /// Does what can be done without waiting.
    Result<> advance();
    /// One that is gone keeps its lock in the receiver until the owner forgets it.
    std::vector<Move> takeFinished() { return std::exchange(m_finished, {}); }
    /// After a failure: the others, each with how far it may have got.
    std::vector<Move> takeUnfinished();

private:
    Batch &append(const std::optional<dialect::Partition> &partition, bool wantsTransaction);
    Batch *nextToStep();
    Result<> step(Batch &batch);
    void declare(Batch &batch);
    Result<> send(Batch &batch);
    Result<> review(Batch &batch);
    Result<> commit(Batch &batch);
    Result<> conclude(Batch &batch);
    Result<> splitUp(Batch &batch);
    Move::State stateOf(const Move &move, bool inTransaction) const;
    void finish(Move &move, bool inTransaction);

    Route &m_route;
    Rules m_rules;
    std::list<Batch> m_batches;
    std::deque<Move> m_settlements;
    std::vector<Move> m_finished;
};

} // namespace weir::bus
