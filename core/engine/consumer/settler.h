#pragma once

#include "core/bus/route.h"
#include "core/engine/consumer/delivery.h"

#include <list>

namespace weir::consumer {

/// Takes deliveries off the bus: sends their outputs and settles them, many to a transaction.
/// Owned by the consumer's thread, for the life of one connection.
///
/// One delivery's failure rolls its whole transaction back. The others then go again, with the
/// outputs that they have, so that their handlers do not run twice.
class Settler
{
public:
    struct Settled
    {
        DeliveryPointer delivery;
        Result<> result;
    };
    /// Called after the outputs were acknowledged, and after the commit went out.
    enum class Moment { Acknowledged, CommitSent };
    using Observer = std::function<Result<>(Moment)>;

    Settler(bus::Route &route, Observer observer) : m_route(route), m_observer(std::move(observer))
    {}

    /// The delivery has no outputs unless the outcome completes it.
    void add(DeliveryPointer delivery, amqp::Outcome outcome);

    /// The deliveries in its hands.
    std::size_t size() const { return m_size; }
    bool canAdvance() const;
    /// Does what can be done without waiting. It fails only if the route must be opened again.
    Result<> advance();
    std::vector<Settled> takeSettled() { return std::exchange(m_settled, {}); }
    /// After a failure: the deliveries whose settlement went out, and may or may not have happened.
    Deliveries inDoubt() const;

private:
    struct Member
    {
        DeliveryPointer delivery;
        std::vector<bus::Answer> answers;
        bool goesAlone = false;
    };
    struct Batch
    {
        enum class Phase { Declaring, Sending, Committing, RollingBack };

        std::vector<Member> members;
        Phase phase = Phase::Declaring;
        bus::Answer transaction;
        bus::Answer discharge = bus::Answer::of(std::string());
        SteadyClock::time_point began = SteadyClock::now();

        bool hasEndedPhase() const;
    };

    bool canStart() const;
    void start();
    /// Gives whether the batch is done.
    Result<bool> step(Batch &batch);
    Result<> send(Batch &batch);
    Result<> commit(Batch &batch);
    void conclude(Batch &batch);
    void report(DeliveryPointer delivery, Result<> result);

    bus::Route &m_route;
    Observer m_observer;
    std::deque<Member> m_waiting;
    std::list<Batch> m_batches;
    std::deque<Member> m_plain; ///< Settlements that need no transaction.
    std::vector<Settled> m_settled;
    std::size_t m_size = 0;
};

} // namespace weir::consumer
