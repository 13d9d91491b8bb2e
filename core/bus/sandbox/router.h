#pragma once

#include "core/bus/sandbox/entities.h"
#include "core/bus/sandbox/faults.h"

namespace weir::sandbox {

/// Decides where a message goes: through rules and forwarding into a queue, or among the dead
/// letters. It is part of a `Broker`.
class Router
{
public:
    Router(Store &store, Entities &entities, const Faults &faults, const Clock &clock)
        : m_store(store), m_entities(entities), m_faults(faults), m_clock(clock)
    {}

    Ruling<> admit(const Entity &entity, const Message &message) const;
    /// Fails while the entity is disabled or full.
    Ruling<> checkRoom(const Entity &entity) const;
    /// For a message that was to pass through `via` to an entity that has no room.
    void divert(Entity &via, Message message, const amqp::Condition &why);
    /// The message must have been admitted.
    void publish(Entity &entity, Message message);
    /// Likewise. It becomes active at the time in its annotation. Gives its sequence number.
    std::int64_t schedule(Entity &entity, Message message);
    /// A message is due: a scheduled one becomes active, and any other expires.
    void wake(std::int64_t queueId, std::int64_t sequence);

    /// The message must have left its queue.
    void deadLetter(Entity &entity, StoredMessage message);
    void deadLetter(Entity &entity, StoredMessage message, const char *reason,
                    std::string_view description);

private:
    bool isRepeat(const Entity &entity, const Message &message);
    void route(Entity &entity, const Message &message, int hops);
    void offer(Entity &subscription, const Message &message, int hops);
    void enqueue(Entity &entity, const Message &message);
    void deadLetterOnArrival(Entity &entity, const Message &message, const char *reason,
                             std::string_view description);

    Store &m_store;
    Entities &m_entities;
    const Faults &m_faults;
    const Clock &m_clock;
};

} // namespace weir::sandbox
