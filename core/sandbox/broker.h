#pragma once

#include "core/amqp/outcome.h"
#include "core/filter/filter.h"
#include "core/sandbox/faults.h"
#include "core/sandbox/queue.h"

namespace weir::sandbox {

/// A value, or the AMQP error that the client gets in its place.
template<typename T = void>
using Ruling = tl::expected<T, amqp::Condition>;

template<typename... Args>
tl::unexpected<amqp::Condition> refuse(const char *condition, fmt::format_string<Args...> format,
                                       Args &&...args)
{
    return tl::unexpected(
        amqp::Condition{condition, fmt::format(format, std::forward<Args>(args)...)});
}

struct Entity
{
    dialect::EntitySettings settings;
    std::optional<filter::Filter> filter;
    std::vector<Queue> queues; ///< In the order of SubQueue. A topic has none.
    std::vector<Entity *> subscriptions;

    std::size_t maxMessageBytes() const { return std::size_t(settings.maxMessageKilobytes) << 10; }
};

/// One of an entity's queues.
struct Place
{
    Entity *entity = nullptr;
    dialect::SubQueue subQueue = dialect::SubQueue::Main;

    Queue &queue() const { return entity->queues[std::size_t(subQueue)]; }
};

/// The rules of Service Bus for routing and settling, with nothing of the wire.
/// Owned by the sandbox's thread. Changes last only once `commit` has succeeded.
class Broker
{
public:
    /// Brings the stored entities in line with `wanted`. It deletes none, but a wanted topic feeds
    /// only its wanted subscriptions.
    static Result<std::unique_ptr<Broker>> load(Store &store, Clock clock,
                                                const std::vector<dialect::EntitySettings> &wanted);

    const Faults &faults() const { return m_faults; }
    void setFaults(Faults faults) { m_faults = std::move(faults); }

    Timestamp time() const { return m_clock(); }
    Ruling<Place> find(const dialect::Address &address);
    std::vector<dialect::EntityStatus> entities() const;
    /// The path must be free.
    Result<> create(const dialect::EntitySettings &settings);

    Ruling<> admit(const Entity &entity, const Message &message) const;
    /// Fails while the entity is disabled or full.
    Ruling<> checkRoom(const Entity &entity) const;
    /// For a message that was to pass through `via` to an entity that has no room.
    void divert(Entity &via, const Message &message, const amqp::Condition &why);
    /// The message must have been admitted.
    void publish(Entity &entity, Message message);

    /// A settlement has arrived. If the faults say so, its lock is lost just before.
    void strikeAt(Place place, const LockToken &token, const amqp::Outcome &outcome);
    Ruling<> maySettle(Place place, const LockToken &token, const amqp::Outcome &outcome) const;
    /// `maySettle` must have agreed.
    void settle(Place place, const LockToken &token, const amqp::Outcome &outcome);
    Ruling<Timestamp> renew(Place place, const LockToken &token);
    std::int64_t peekPageLength(std::int64_t wanted);

    /// Ends the locks and forgets the message ids whose time is up.
    void expire();
    /// After a failure this broker is ahead of its store, and must be loaded again.
    Result<> commit();

private:
    Broker(Store &store, Clock clock) : m_store(store), m_clock(std::move(clock)) {}

    Result<> add(const dialect::EntitySettings &settings);
    Entity *entity(std::string_view path);
    void route(Entity &entity, const Message &message, int hops);
    void deadLetterOnArrival(Entity &entity, const Message &message, const char *reason,
                             std::string_view description);
    void abandon(Place place, const LockToken &token, const Properties &changes);
    void deadLetter(Entity &entity, StoredMessage message);

    Store &m_store;
    Clock m_clock;
    Faults m_faults;
    std::size_t m_peeks = 0;
    std::map<std::string, Entity> m_entities; ///< By case-folded path.
};

} // namespace weir::sandbox
