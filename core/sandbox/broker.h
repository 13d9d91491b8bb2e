#pragma once

#include "core/sandbox/entities.h"
#include "core/sandbox/faults.h"
#include "core/sandbox/throttle.h"

namespace weir::sandbox {

/// The rules of Service Bus for routing and settling, with nothing of the wire.
/// Owned by the sandbox's thread. Changes last only once `commit` has succeeded.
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
    dialect::EntityStatus statusOf(const Entity &entity) const;
    Throttle &throttle() { return m_throttle; }

    Ruling<> admit(const Entity &entity, const Message &message) const;
    /// Fails while the entity is disabled or full.
    Ruling<> checkRoom(const Entity &entity) const;
    /// For a message that was to pass through `via` to an entity that has no room.
    void divert(Entity &via, const Message &message, const amqp::Condition &why);
    /// The message must have been admitted.
    void publish(Entity &entity, Message message);
    /// Likewise. It becomes active at the time in its annotation. Gives its sequence number.
    std::int64_t schedule(Entity &entity, Message message);
    /// Active and scheduled messages together, in sequence order.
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
    bool isRepeat(const Entity &entity, const Message &message);
    void route(Entity &entity, const Message &message, int hops);
    void offer(Entity &subscription, const Message &message, int hops);
    void enqueue(Entity &entity, const Message &message);
    void wake(std::int64_t queueId, std::int64_t sequence);
    void deadLetterOnArrival(Entity &entity, const Message &message, const char *reason,
                             std::string_view description);
    void abandon(Place place, const LockToken &token, const Properties &changes);
    void deadLetter(Entity &entity, StoredMessage message);

    Store &m_store;
    Clock m_clock;
    Faults m_faults;
    std::size_t m_peeks = 0;
    Throttle m_throttle{m_faults};
    Entities m_entities;
};

} // namespace weir::sandbox
