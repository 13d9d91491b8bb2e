#pragma once

#include "core/bus/amqp/outcome.h"
#include "core/bus/lease.h"
#include "core/message/message.h"

#include <functional>

namespace weir::bus {

/// Stands for a message that a source has handed over and the bus still holds.
enum class Delivery : std::uintptr_t {};

/// Where a receiver's messages come from: an AMQP 1.0 link, or what a broker has in its place.
/// Owned by its connection's thread.
class Source
{
public:
    enum class Use {
        Consuming,
        Holding, ///< Only `fetchAtHand` asks, and most messages are held and then given back.
    };

    /// A source that is made of others passes the one that is to settle the message.
    struct Handlers
    {
        std::function<void(Source &, Delivery, Result<Message>, std::size_t bytes)> arrival;
        std::function<void(Delivery, const amqp::Outcome &, bool isFinal)> answer;
        std::function<void(Source &, const Error &)> failure;
    };

    virtual ~Source() = default;

    /// How many more messages may come.
    virtual std::size_t credit() const = 0;
    virtual void grant(std::size_t more) = 0;
    /// For one whose credit comes back by itself as messages are settled.
    virtual void keepWithin(std::size_t /*held*/) {}
    /// Takes the credit back at once. What is on its way still arrives.
    virtual void revoke() = 0;
    /// Messages may come for as long as it `isDraining`.
    virtual void stop() = 0;
    virtual bool isDraining() const = 0;
    /// Waits for up to so many of the messages that are free now. Gives whether there may be more.
    virtual Result<bool> fetchAtHand(std::size_t most) = 0;

    virtual bool isTakenBack(Delivery) const { return false; }
    virtual std::string tagOf(Delivery) const { return {}; }
    /// Without an answer to wait for, `forget` follows at once.
    virtual void settle(Delivery delivery, const amqp::Outcome &outcome) = 0;
    virtual void forget(Delivery) {}
    /// The bus goes on holding it, and only `releaseParked` or the connection's end gives it back.
    virtual void park(Delivery) {}
    virtual void releaseParked() {}
    /// False once the bus has confirmed their release.
    virtual bool hasParked() const { return false; }
    /// Returns once a request over the connection cannot overtake what was settled.
    virtual Result<> awaitSettlements() { return {}; }

    /// What the bus knows it by.
    virtual std::string linkName() const { return {}; }
    /// How many of the queue's consumers, as the bus counts them, are this one.
    virtual std::int64_t consumers() const { return 1; }

    std::size_t held = 0;    ///< Its messages that are not settled.
    std::size_t arrived = 0; ///< Ever.
    std::size_t owed = 0;    ///< Given back, so that they come again once there is credit.
    std::optional<Lease> sessionLease; ///< Once its session has been granted.
};

} // namespace weir::bus
