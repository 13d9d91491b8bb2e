#pragma once

#include "core/bus/sandbox/queue.h"
#include "core/bus/sandbox/ruling.h"
#include "core/message/filter/filter.h"

#include <list>

namespace weir::sandbox {

struct Rule
{
    dialect::Rule text;
    filter::Filter filter;
    std::optional<filter::Action> action;
};

struct Entity
{
    dialect::EntitySettings settings;
    std::vector<Rule> rules;
    std::vector<Queue> queues;      ///< In the order of SubQueue. A topic has none.
    std::optional<Queue> scheduled; ///< A subscription has none.
    std::vector<Entity *> subscriptions;
    bool isDeleted = false;

    std::size_t maxMessageBytes() const { return std::size_t(settings.maxMessageKilobytes) << 10; }
    std::vector<dialect::Rule> ruleTexts() const;
};

/// One of an entity's queues.
struct Place
{
    Entity *entity = nullptr;
    dialect::SubQueue subQueue = dialect::SubQueue::Main;

    Queue &queue() const { return entity->queues[std::size_t(subQueue)]; }
};

/// The sandbox's queues, topics, subscriptions and rules. An entity keeps its address in memory for
/// as long as this lives, even once it is deleted, since links and transactions point to it.
class Entities
{
public:
    explicit Entities(Store &store) : m_store(store) {}

    /// Brings the stored entities in line with `wanted`. It deletes none, but a wanted topic feeds
    /// only its wanted subscriptions.
    Result<> load(const std::vector<dialect::EntitySettings> &wanted);

    Entity *find(std::string_view path);
    /// The owner of a main or a scheduled queue.
    Entity *ownerOf(std::int64_t queueId) const;
    /// By case-folded path.
    std::map<std::string, Entity> &all() { return m_entities; }
    const std::map<std::string, Entity> &all() const { return m_entities; }

    Ruling<Entity *> create(const dialect::EntitySettings &settings,
                            const std::optional<dialect::Rule> &firstRule = {});
    Ruling<> update(Entity &entity, dialect::EntitySettings settings);
    void remove(Entity &entity);
    /// With `replaces` the rule must exist, and otherwise it must not.
    Ruling<> saveRule(Entity &subscription, const dialect::Rule &rule, bool replaces = false);
    Ruling<> removeRule(Entity &subscription, const std::string &name);

private:
    Result<> add(const dialect::EntitySettings &settings);
    Ruling<> check(const dialect::EntitySettings &settings);

    Store &m_store;
    std::map<std::string, Entity> m_entities;
    std::map<std::int64_t, Entity *> m_owners;
    std::list<decltype(m_entities)::node_type> m_deleted;
};

tl::unexpected<amqp::Condition> missingEntity(std::string_view path);

} // namespace weir::sandbox
