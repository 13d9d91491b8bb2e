#include "core/bus/rabbitmq/plan.h"
#include "core/bus/rabbitmq/queue_removal.h"
#include "core/bus/rabbitmq/queue_settings.h"
#include "core/bus/rabbitmq/rabbit_node.h"
#include "core/bus/rabbitmq/stream_log.h"
#include "core/bus/rabbitmq/transport.h"
#include "core/bus/rabbitmq/words.h"
#include "core/bus/sender.h"
#include "core/support/text.h"

#include <algorithm>

namespace weir::rabbitmq {
namespace {

using dialect::EntityKind;
using dialect::EntitySettings;
using dialect::EntityStatus;

std::string textOf(const std::vector<Properties> &bindings)
{
    std::set<std::string> alternatives;
    for (const Properties &binding : bindings) {
        std::set<std::string> tests;
        for (const auto &[name, value] : binding) {
            if (name != "x-match")
                tests.insert(fmt::format(
                    fmt::runtime(value.kind() == Value::Kind::Text ? "{} = '{}'" : "{} = {}"), name,
                    value.toText()));
        }
        alternatives.insert(tests.empty() ? "1=1" : joined({tests.begin(), tests.end()}, " AND "));
    }
    return joined({alternatives.begin(), alternatives.end()}, " OR ");
}

template<typename T>
bool isMissing(const Result<T> &result)
{
    return !result && result.error().kind == ErrorKind::NotFound;
}

/// Its count of dead letters is left to the caller.
void noteRoute(EntityStatus &status, const DeadLetterRoute &route)
{
    status.counts.knowsDeadLetters = route.kind != DeadLetterRoute::Kind::Unknown;
    if (route.kind == DeadLetterRoute::Kind::Shared)
        status.settings.forwardDeadLettersTo = route.queue;
}

/// It asks over AMQP for the entities that the project declares, and the management API for others.
class RabbitCatalog : public bus::Catalog
{
public:
    explicit RabbitCatalog(Access access)
        : m_access(std::move(access)), m_layout(*m_access.options.layout)
    {}

    ~RabbitCatalog() override
    {
        if (m_connection)
            m_connection->close();
    }

    Result<std::vector<EntityStatus>> entities() override
    {
        std::vector<EntityStatus> all;
        for (const EntitySettings &declared : m_layout.entities) {
            Result<EntityStatus> found = entity(declared.path);
            // An exchange that this user may not write to cannot be told from a missing one.
            const bool isHidden = !found && found.error().kind == ErrorKind::Denied
                                  && declared.kind == EntityKind::Topic;
            if (!isMissing(found) && !isHidden) {
                WEIR_ASSIGN(all.emplace_back(), std::move(found));
            }
        }
        WEIR_ASSIGN(RabbitNode * management, node());
        WEIR_ASSIGN(const Survey *survey, management->survey(std::chrono::seconds(2)));
        if (!survey)
            return all;
        addUndeclared(*management, Survey(*survey), all); // Asking may read a new one.
        for (EntityStatus &each : all) {
            const auto listed = survey->queues.find(nameAt(nodeOf(each.settings.path)));
            if (hasQueue(each.settings) && listed != survey->queues.end())
                noteSettings(*m_connection, listed->second, each.settings);
        }
        return all;
    }

    Result<> checkListsAll() override
    {
        WEIR_TRY(node());
        WEIR_TRY(neededSurvey(*m_connection, std::chrono::seconds(30)));
        return {};
    }

    Result<EntityStatus> entity(const std::string &path) override
    {
        if (dialect::isTeamLog(path))
            return queue(queueNode(path)).map([&path](const RabbitQueue &) {
                return EntityStatus{{.path = path}};
            });
        const EntitySettings *declared = m_layout.entity(path);
        EntityStatus status{declared ? *declared : EntitySettings{.path = path}};
        if (status.settings.kind == EntityKind::Topic)
            return checkExchange(*declared).map([&status] { return status; });
        if (status.settings.kind == EntityKind::Subscription)
            WEIR_TRY(bindings(*declared));
        if (!hasQueue(status.settings))
            return status;
        WEIR_ASSIGN(const RabbitQueue main, queue(path));
        status.counts.active = main.ready;
        if (!main.type.empty())
            noteSettings(*m_connection, main.withoutPolicy(), status.settings);
        if (!status.settings.forwardDeadLettersTo.empty())
            return status;
        WEIR_ASSIGN(RabbitNode * management, node());
        WEIR_ASSIGN(const DeadLetterRoute route, management->deadLetterRoute(path));
        noteRoute(status, route);
        if (route.kind == DeadLetterRoute::Kind::Own) {
            WEIR_ASSIGN(const RabbitQueue letters, management->queue(queueNode(route.queue)));
            status.counts.deadLetters = letters.ready;
        }
        return status;
    }

    Result<std::vector<dialect::Rule>> rules(const std::string &subscription) override
    {
        const EntitySettings *declared = m_layout.entity(subscription);
        if (!declared)
            return fail(ErrorKind::NotFound, "The project does not declare {}.",
                        oneLine(subscription, 300));
        WEIR_ASSIGN(std::vector<Properties> all, bindings(*declared));
        std::vector<dialect::Rule> found;
        for (Properties &binding : all) {
            std::erase_if(binding, [](const Property &test) { return test.name == "x-match"; });
            found.push_back(
                dialect::Rule::correlating(fmt::format("binding {}", found.size() + 1), binding));
        }
        return found;
    }

    Result<std::vector<EntitySettings>> wanted(std::vector<std::string> &notes) override
    {
        for (const EntitySettings &declared : m_layout.entities)
            WEIR_TRY(check(declared, notes));
        return m_layout.entities;
    }

    Result<Comparison> compare(const EntitySettings &, const EntitySettings &wanted) override
    {
        Comparison both;
        if (wanted.kind == EntityKind::Subscription) {
            WEIR_ASSIGN(both.onBus["filter"], bindings(wanted).map(textOf));
            WEIR_ASSIGN(both.wanted["filter"], bindingsOf(wanted).map(textOf));
        }
        if (!hasQueue(wanted))
            return both;
        WEIR_ASSIGN(const RabbitQueue present, queue(wanted.path));
        for (const auto &[name, value] : queueArguments(m_layout, wanted)) {
            const Value actual = name == "x-queue-type" ? Value::text(present.type)
                                                        : valueIn(present.arguments, name);
            both.onBus[name] = actual.isNull() ? "not set" : actual.toText();
            // A limit cannot be changed, and one without spare deliveries is what the project says.
            const bool isExactLimit =
                name == "x-delivery-limit" && actual.asInteger() == wanted.maxDeliveries - 1;
            both.wanted[name] = (isExactLimit ? actual : value).toText();
        }
        return both;
    }

    Result<Facts> factsOf(const EntitySettings &onBus) override
    {
        if (!hasQueue(onBus))
            return {};
        WEIR_ASSIGN(const RabbitQueue present, queue(onBus.path));
        Settings settings{{"x-queue-type", present.type}};
        if (m_layout.entity(onBus.path)) {
            WEIR_ASSIGN(Comparison both, compare(onBus, onBus));
            both.onBus.erase("filter");
            settings.merge(both.onBus);
        }
        for (const auto &[name, value] : present.arguments)
            settings.emplace(name, value.toText());
        Facts facts(settings.begin(), settings.end());
        WEIR_ASSIGN(RabbitNode * management, node());
        WEIR_ASSIGN(const DeadLetterRoute route, management->deadLetterRoute(onBus.path));
        facts.emplace_back("dead_letters_go_to", route.text());
        facts.emplace_back("consumers", std::to_string(present.consumers));
        WEIR_ASSIGN(const Survey *survey, management->survey(std::chrono::seconds(2)));
        const std::string name = nameAt(nodeOf(onBus.path));
        if (!survey || !survey->queues.contains(name))
            return facts;
        const Survey::Queue &listed = survey->queues.at(name);
        facts.emplace_back("auto_delete", listed.isAutoDelete ? "true" : "false");
        facts.emplace_back("policy", listed.policyName.empty() ? "none" : listed.policyName);
        facts.insert(facts.end(), listed.policy.begin(), listed.policy.end());
        std::vector<std::string> bound;
        bound.reserve(listed.bindings.size());
        for (const auto &[exchange, key] : listed.bindings)
            bound.push_back(key.empty() ? exchange : fmt::format("{} ({})", exchange, key));
        facts.emplace_back("bindings", bound.empty() ? "none" : joined(bound, ", "));
        return facts;
    }

    Result<Definition> definitionOf(const EntitySettings &onBus) override
    {
        WEIR_TRY(node());
        return readDefinition(*m_connection, onBus);
    }

    Result<> remove(const std::string &path) override
    {
        WEIR_ASSIGN(RabbitNode * management, node());
        return management->remove(nodeOf(path));
    }

    Result<EntityStatus> planRemoval(const std::string &path) override
    {
        WEIR_ASSIGN(EntityStatus status, entity(path));
        WEIR_TRY(node());
        return planQueueRemoval(*m_connection, std::move(status));
    }

    Result<> removeIfEmpty(const std::string &path) override
    {
        WEIR_TRY(node());
        return removeEmptyQueue(*m_connection, path);
    }

    Result<std::vector<std::string>> planUpdate(const EntitySettings &to,
                                                const std::vector<std::string> &keys) override
    {
        WEIR_TRY(node());
        return planPolicy(*m_connection, to, keys);
    }

    Result<> update(const EntitySettings &from, const EntitySettings &to) override
    {
        WEIR_TRY(node());
        return applyPolicy(*m_connection, from, to);
    }

    Result<> create(const EntitySettings &entity) override
    {
        std::vector<std::string> notes;
        if (entity.kind != EntityKind::Queue && !m_layout.entity(entity.path))
            return notHere("a topic or a subscription");
        WEIR_TRY(check(entity, notes));
        WEIR_ASSIGN(RabbitNode * management, node());
        if (entity.kind == EntityKind::Topic)
            return createTopic(*management, entity);
        if (hasQueue(entity) && entity.forwardDeadLettersTo.empty())
            WEIR_TRY(management->putQueue(nodeOf(dialect::deadLetterAddress(entity.path)),
                                          {{"x-queue-type", Value::text("classic")}}));
        if (hasQueue(entity))
            WEIR_TRY(management->putQueue(nodeOf(entity.path), queueArguments(m_layout, entity)));
        if (entity.kind != EntityKind::Subscription)
            return {};
        WEIR_ASSIGN(const std::vector<Properties> all, bindingsOf(entity));
        for (const Properties &binding : all)
            WEIR_TRY(management->bind(bindingOf(entity, binding)));
        return {};
    }

    Result<> createLog(const dialect::TeamLog &log) override
    {
        WEIR_ASSIGN(RabbitNode * management, node());
        return createStreamLog(*management, log);
    }

    Result<> setAvailability(const std::string &, dialect::Availability) override
    {
        return fail(ErrorKind::Refused, "RabbitMQ cannot disable a queue or an exchange.");
    }
    Result<> addRule(const std::string &, const dialect::Rule &) override
    {
        return notHere("a rule");
    }
    Result<> removeRule(const std::string &, const std::string &) override
    {
        return notHere("a rule");
    }

private:
    static Failure notHere(const char *what)
    {
        return fail(ErrorKind::Refused,
                    "On RabbitMQ {} comes from the project file, through 'weirctl topology apply'.",
                    what);
    }

    /// A queue's own dead-letter queue is a part of it, as on other buses.
    void addUndeclared(RabbitNode &management, const Survey &survey,
                       std::vector<EntityStatus> &all) const
    {
        // The list has no count for a queue's first seconds.
        const auto readyIn = [&](const std::string &name) {
            const Survey::Queue &listed = survey.queues.at(name);
            return listed.showsPolicy
                       ? listed.ready
                       : management.queue(queueNode(name)).value_or(RabbitQueue()).ready;
        };
        std::set<std::string> shown{unmatched};
        for (const EntitySettings &declared : m_layout.entities) {
            shown.insert(nameAt(nodeOf(declared.path)));
            shown.insert(nameAt(nodeOf(dialect::deadLetterAddress(declared.path))));
        }
        const auto routeOf = [&survey](const std::string &name) {
            return survey.queues.contains(name + ".dlq")
                       ? DeadLetterRoute{DeadLetterRoute::Kind::Own, name + ".dlq"}
                       : survey.queues.at(name).deadLetters;
        };
        for (const auto &entry : survey.queues) {
            if (const DeadLetterRoute route = routeOf(entry.first);
                route.kind == DeadLetterRoute::Kind::Own)
                shown.insert(route.queue);
        }
        for (const auto &entry : survey.queues) {
            const std::string &name = entry.first;
            if (shown.contains(name) || dialect::isTeamLog(name))
                continue;
            EntityStatus &status =
                all.emplace_back(EntityStatus{{.path = name}, {.active = readyIn(name)}});
            const DeadLetterRoute route = routeOf(name);
            noteRoute(status, route);
            if (route.kind == DeadLetterRoute::Kind::Own)
                status.counts.deadLetters = readyIn(route.queue);
        }
    }

    std::string nodeOf(const std::string &address) const
    {
        return transport().nodeOf(m_layout, address);
    }
    RabbitNode::Binding bindingOf(const EntitySettings &subscription,
                                  Properties arguments = {}) const
    {
        return {nameAt(nodeOf(dialect::topLevelEntity(subscription.path))),
                nodeOf(subscription.forwardTo.empty() ? subscription.path : subscription.forwardTo),
                subscription.path, std::move(arguments)};
    }

    Result<RabbitNode *> node()
    {
        if (m_connection) // So that one which was lost while it lay idle shows as lost.
            std::ignore = m_connection->waitFor([] { return false; }, {});
        if (!m_connection || !m_connection->isOpen()) {
            WEIR_ASSIGN(const bus::Endpoint endpoint, m_access.endpoint());
            WEIR_ASSIGN(m_connection, bus::Connection::open(endpoint, m_access.options));
        }
        return RabbitNode::of(*m_connection);
    }

    Result<RabbitQueue> queue(const std::string &address)
    {
        WEIR_ASSIGN(RabbitNode * management, node());
        return management->queue(nodeOf(address));
    }

    /// Fails with NotFound if there is none.
    Result<std::vector<Properties>> bindings(const EntitySettings &subscription)
    {
        WEIR_ASSIGN(RabbitNode * management, node());
        WEIR_ASSIGN(auto found, management->bindings(bindingOf(subscription)));
        std::vector<Properties> all;
        for (RabbitNode::Binding &binding : found)
            all.push_back(std::move(binding.arguments));
        if (all.empty())
            return fail(ErrorKind::NotFound, "The bus has no binding for {}.", subscription.path);
        return all;
    }

    // No request reads an exchange. A binding proves one, and so does attaching, which needs a
    // right.
    Result<> checkExchange(const EntitySettings &topic)
    {
        for (const EntitySettings &other : m_layout.entities) {
            if (&other != &topic && dialect::topLevelEntity(other.path) == topic.path
                && bindings(other))
                return {};
        }
        WEIR_TRY(node());
        WEIR_TRY(bus::Sender::open(*m_connection, topic.path));
        return {};
    }

    Result<> createTopic(RabbitNode &management, const EntitySettings &topic) const
    {
        const std::string sink = queueNode(unmatched);
        WEIR_TRY(management.putQueue(
            sink, {{"x-queue-type", Value::text("classic")}, {"x-max-length", Value::int64(0)}}));
        WEIR_TRY(management.putExchange(exchangeNode(unmatched), "fanout", {}));
        WEIR_TRY(management.bind({unmatched, sink}));
        return management.putExchange(nodeOf(topic.path), "headers",
                                      {{"alternate-exchange", Value::text(unmatched)}});
    }

    Access m_access;
    const dialect::Layout &m_layout;
    std::unique_ptr<bus::Connection> m_connection;
};

} // namespace

std::unique_ptr<bus::Catalog> makeCatalog(const bus::Catalog::Access &access)
{
    return std::make_unique<RabbitCatalog>(access);
}

} // namespace weir::rabbitmq
