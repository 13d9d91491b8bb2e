#pragma once

#include "core/bus/arrivals.h"
#include "core/bus/connection.h"
#include "core/bus/lease.h"
#include "core/bus/sender.h"
#include "core/bus/settlement.h"
#include "core/bus/source.h"
#include "core/bus/transport.h"

#include <deque>
#include <list>
#include <map>
#include <unordered_map>

namespace weir::bus {

class SessionPool;

/// Stands for a locked message. Unlike a delivery it may travel to another thread.
enum class Lock : std::uint64_t {};

struct Received
{
    Lock lock{};
    Message message;
    std::optional<Arrival> arrival; ///< Only on a bus without positions.

    dialect::Position position() const;
    /// What derived ids are made from.
    dialect::Position identity() const { return arrival ? arrival->identity : position(); }
    /// From 1.
    int attempt() const;
};

/// Receives in peek-lock mode, and keeps each lock until its message is settled.
class Receiver
{
public:
    enum class Mode {
        Plain,
        Sessions,
        Picking, ///< It takes some messages out, and holds the others.
        Looking, ///< It settles nothing, so a read-only profile may have one.
    };

    static Result<std::unique_ptr<Receiver>>
    open(Connection &connection, const std::string &address, Mode mode = Mode::Plain);
    Receiver(const Receiver &) = delete;
    Receiver &operator=(const Receiver &) = delete;
    ~Receiver();

    Connection &connection() const { return m_connection; }
    const std::string &address() const { return m_address; }
    /// The reason, once a link that it needs or its connection has ended.
    Result<> health() const { return m_failure ? Failure(*m_failure) : Result<>(); }
    /// Only on a bus with a safe peek.
    Management &management() const { return *m_management; }
    /// Only without sessions.
    Source &source() const { return *m_source; }
    bool usesSessions() const { return m_sessions != nullptr; }

    /// Grants credit so that at most `limit` messages are locked at once, and fewer if they are
    /// large or the budget is short. With sessions, `fetchSessions` takes its place.
    void prefetch(std::size_t limit);
    void fetchSessions(std::size_t sessions, std::size_t messagesEach);
    /// Asks for more messages, whatever the limit.
    void fetch(std::size_t more);
    /// Takes its credit back. Messages may come for as long as it `isFetching`.
    void stopFetching();
    bool isFetching() const;
    bool hasCredit() const { return m_source && m_source->credit() > 0; }
    /// Waits for up to so many of the messages that are free now. Gives whether there may be more.
    Result<bool> fetchAtHand(std::size_t most);
    /// Whether it would ask for more, were it not for the budget.
    bool isHeldBack() const { return m_heldBackLimit > 0; }
    /// Call it first. It fetches what earlier consumers left behind, in its original order.
    Result<> recoverOrder();

    std::size_t available() const { return m_arrived.size(); }
    std::vector<Received> take(std::size_t most);
    /// As `take`, but only messages that can share a transaction with the oldest.
    std::vector<Received> takeAlike(std::size_t most);

    /// The answer is the bus's confirmation, if it gives one. Inside a transaction the message
    /// stays locked: call `forget` after the commit, or settle it again after a rollback.
    Answer settle(Lock lock, amqp::Outcome outcome, const std::string &transaction = {});
    void forget(Lock lock);
    /// Keeps the message locked until `releaseAll`, outside the limit of `prefetch`. That is the
    /// only way past a message, since one that is let go comes straight back.
    void park(Lock lock);
    std::size_t parked() const { return m_parkedCount; }
    /// Empty once the message is settled.
    std::string deliveryTag(Lock lock) const;
    /// It stays locked and can be settled, but `holdsAny` leaves it out.
    void keepAside(Lock lock) { m_held.at(lock).isAside = true; }
    bool holdsAny() const;

    /// Until then every message that it holds is certain to be locked.
    Timestamp locksHoldUntil() const { return m_locksHoldUntil; }
    bool hasLostALock() const { return m_hasLostALock; }
    /// One lock has gone, so the others may have too. It asks the bus about the oldest.
    void doubtLocks();

    /// Stops receiving and gives back every message that is still locked, unless the bus does
    /// that when the connection closes.
    Result<> releaseAll();

private:
    struct Parked
    {
        std::vector<std::string> tags;
        Lease lease;
    };
    struct Held
    {
        Delivery delivery{};
        Source *source = nullptr;
        Lease lease;
        std::optional<Answer> answer;
        bool isAside = false;
        bool inTransaction = false;
        bool comesBack = false;
    };

    Receiver(Connection &connection, std::string address, Mode mode);
    void arrive(Source &source, Delivery delivery, Result<Message> message, std::size_t bytes);
    void noteAnswer(Delivery delivery, const amqp::Outcome &outcome, bool isFinal);
    void abort(const Error &reason);
    void doChores();
    void keepLocks();
    static Lease &leaseOf(Held &held);
    void noteLease(Held &held);
    Management::Renewal renew(const std::vector<std::string> &tags) const;
    std::size_t mostAtOnce() const;

    Connection &m_connection;
    std::string m_address;
    Mode m_mode;
    std::list<std::function<void()>>::iterator m_chore;
    std::unique_ptr<Source> m_source; ///< Null with sessions.
    std::unique_ptr<Management> m_management;
    std::unique_ptr<SessionPool> m_sessions;
    std::optional<Error> m_failure;
    Arrivals m_arrivals;
    std::deque<Received> m_arrived;
    std::map<Lock, Held> m_held;
    std::deque<Parked> m_parked; ///< Only those that need renewing.
    std::size_t m_parkedCount = 0;
    std::unordered_map<Delivery, Lock> m_locks;
    std::uint64_t m_nextLock = 0;
    std::size_t m_heldBackLimit = 0;
    Lease::Time m_nextRenewals;
    Timestamp m_locksHoldUntil = Timestamp::max();
    bool m_hasLostALock = false;
    std::size_t m_excessBytes =
        0;                     ///< They came while there was more credit than their size allows.
    std::size_t m_recentBytes; ///< The largest message of late; it fades as smaller ones come.
};

} // namespace weir::bus
