#pragma once

#include "core/bus/sandbox/router.h"
#include "core/bus/sandbox/throttle.h"

namespace weir::sandbox {

/// The rules of Service Bus for peeking and settling, with nothing of the wire. Its `Router`
/// routes. Owned by the sandbox's thread. Changes last only once `commit` has succeeded.
class Broker
{
public:
    /// As `Entities::load`.
    static Result<std::unique_ptr<Broker>> load(Store &store, Clock clock,
                                                const std::vector<dialect::EntitySettings> &wanted);

    const Faults &faults() const { return m_faults; }
    void setFaults(Faults faults) { m_faults = std::move(faults); }

    Timestamp time() const { return m_clock(); }
    Ruling<Place> find(const dialect::Address &address);
    Entities &directory() { return m_entities; }
    std::vector<dialect::EntityStatus> entities() const;
    /// The path must be free.
    Result<> create(const dialect::EntitySettings &settings);
    dialect::EntityStatus statusOf(const Entity &entity) const;
    Throttle &throttle() { return m_throttle; }
    Router &router() { return m_router; }
    const Router &router() const { return m_router; }

    /// Active and scheduled messages together, in sequence order, and all from one partition.
    std::vector<Message> peek(Place place, std::int64_t fromSequence, std::int64_t wanted,
                              const std::optional<std::string> &session);

    /// A settlement has arrived. If the faults say so, its lock is lost just before.
    void strikeAt(Place place, const LockToken &token, const amqp::Outcome &outcome);
    Ruling<> maySettle(Place place, const LockToken &token, const amqp::Outcome &outcome) const;
    /// `maySettle` must have agreed.
    void settle(Place place, const LockToken &token, const amqp::Outcome &outcome);
    Ruling<Timestamp> renew(Place place, const LockToken &token);
    /// Ends those of the locks that still hold.
    void giveBack(Place place, const std::vector<LockToken> &tokens, bool countsDelivery);

    /// Deals with the locks, messages and message ids whose time has come.
    void expire();
    /// After a failure this broker is ahead of its store, and must be loaded again.
    Result<> commit();

private:
    Broker(Store &store, Clock clock) : m_store(store), m_clock(std::move(clock)), m_entities(store)
    {}
    void abandon(Place place, const LockToken &token, const Properties &changes);
    std::int64_t peekPageLength(std::int64_t wanted);
    /// Where the page starts in the partition that answers. Empty if none does.
    std::optional<std::int64_t> choosePartition(Place place, std::int64_t fromSequence,
                                                const std::optional<std::string> &session);

    Store &m_store;
    Clock m_clock;
    Faults m_faults;
    std::size_t m_peeks = 0;
    std::size_t m_partitionTurn = 0;
    Throttle m_throttle{m_faults};
    Entities m_entities;
    Router m_router{m_store, m_entities, m_faults, m_clock};
};

} // namespace weir::sandbox
