#pragma once

#include "core/bus/management.h"
#include "core/bus/sender.h"

#include <deque>
#include <map>
#include <span>

namespace weir::bus {

/// Stands for a locked message. Unlike a Proton delivery it may travel to another thread.
enum class Lock : std::uint64_t {};

struct Received
{
    Lock lock{};
    Message message;
};

/// What becomes of a locked message.
namespace settlement {
amqp::Outcome complete();
/// Counts as a failed delivery.
amqp::Outcome abandon();
/// Gives the message back without counting a delivery.
amqp::Outcome release();
amqp::Outcome deadLetter(std::string_view reason, std::string_view description);
} // namespace settlement

/// Receives in peek-lock mode, and renews each lock until its message is settled.
class Receiver : public Link
{
public:
    static Result<std::unique_ptr<Receiver>> open(Connection &connection,
                                                  const std::string &address);

    Management &management() const { return *m_management; }

    /// Grants credit so that at most `limit` messages are locked at once, and fewer if they are
    /// large.
    void prefetch(std::size_t limit);
    /// Asks for one more message, whatever the limit.
    void fetchOne();
    std::size_t available() const { return m_arrived.size(); }
    std::vector<Received> take(std::size_t most);

    /// The answer is the bus's confirmation. Inside a transaction the message stays locked: call
    /// `forget` after the commit, or settle it again after a rollback.
    Answer settle(Lock lock, amqp::Outcome outcome, const std::string &transaction = {});
    void forget(Lock lock);
    /// Keeps the message locked until `releaseAll`, outside the limit of `prefetch`. That is the
    /// only way past a message, since one that is let go comes straight back.
    void park(Lock lock);
    std::size_t parked() const { return m_parkedCount; }
    /// Empty once the message is settled.
    std::string deliveryTag(Lock lock) const;
    /// Stops receiving and gives back every message that is still locked.
    Result<> releaseAll();

private:
    struct Lease
    {
        SteadyClock::time_point renewAt;
        Management::Renewal renewal;
    };

    struct Parked
    {
        std::vector<pn_delivery_t *> deliveries;
        Lease lease;
    };

    struct Held
    {
        pn_delivery_t *delivery = nullptr;
        Lease lease;
        std::optional<Answer> answer;
        bool inTransaction = false;
    };

    Receiver(Connection &connection, const std::string &address);

    void handle(pn_delivery_t *delivery) override;
    void abort(const Error &reason) override;
    void keepHouse() override;
    void arrive(pn_delivery_t *delivery);
    void confirm(Lock lock, const Held &held);
    void renew(Lease &lease, std::span<pn_delivery_t *const> deliveries,
               SteadyClock::time_point time);

    std::unique_ptr<Management> m_management;
    std::deque<Received> m_arrived;
    std::map<Lock, Held> m_held;
    std::deque<Parked> m_parked;
    std::size_t m_parkedCount = 0;
    std::unordered_map<pn_delivery_t *, Lock> m_locks;
    std::uint64_t m_nextLock = 0;
    std::size_t m_recentBytes; ///< The largest message of late; it fades as smaller ones come.
};

} // namespace weir::bus
