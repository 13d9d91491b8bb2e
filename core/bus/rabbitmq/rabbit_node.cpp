#include "core/bus/rabbitmq/rabbit_node.h"

#include "core/bus/rabbitmq/amqp091/client.h"
#include "core/bus/rabbitmq/management_api.h"
#include "core/bus/rabbitmq/transport.h"
#include "core/bus/rabbitmq/words.h"
#include "core/support/text.h"

namespace weir::rabbitmq {

RabbitNode::RabbitNode(bus::Connection &connection) : m_connection(connection) {}

RabbitNode::~RabbitNode() = default;

Result<RabbitNode *> RabbitNode::of(bus::Connection &connection)
{
    if (!connection.transportState().has_value()) {
        WEIR_ASSIGN(connection.transportState(), connection.capabilities().amqp10
                                                     ? nodeOverAmqp10(connection)
                                                     : nodeOverAmqp091(connection));
    }
    return std::any_cast<std::shared_ptr<RabbitNode>>(connection.transportState()).get();
}

void RabbitNode::close(bus::Connection &connection)
{
    const auto *node = std::any_cast<std::shared_ptr<RabbitNode>>(&connection.transportState());
    if (node && (*node)->m_client)
        (*node)->m_client->close();
}

Result<amqp091::Client *> RabbitNode::client()
{
    if (!m_client) {
        auto client = std::make_unique<amqp091::Client>(m_connection);
        WEIR_TRY(client->open());
        m_client = std::move(client);
    }
    WEIR_TRY(m_connection.health());
    return m_client.get();
}

Result<RabbitQueue> RabbitNode::queue(const std::string &node)
{
    if (!node.starts_with("/queues/") || node.find('/', 8) != std::string::npos)
        return fail(ErrorKind::Refused, "{} is not a queue.", oneLine(node, 300));
    return readQueue(node);
}

bool RabbitNode::hasNoQueueNamed(const std::string &name)
{
    constexpr std::size_t mostRemembered = 10'000;
    if (const Survey *all = survey(std::chrono::seconds(30)).value_or(nullptr))
        return !all->queues.contains(name);
    if (m_missingQueues.size() >= mostRemembered)
        m_missingQueues.clear();
    const auto [entry, isNew] = m_missingQueues.emplace(name, false);
    if (isNew) {
        const Result<RabbitQueue> found = queue(queueNode(name));
        entry->second = !found && found.error().kind == ErrorKind::NotFound;
    }
    return entry->second;
}

Result<const Survey *> RabbitNode::survey(Milliseconds maxAge)
{
    constexpr std::chrono::minutes betweenGuesses{5};
    const bus::Endpoint &endpoint = m_connection.endpoint();
    const bool isDue =
        !m_surveyedAt || SteadyClock::now() - *m_surveyedAt >= (m_survey ? maxAge : betweenGuesses);
    if (isDue && !managementUrlOf(endpoint).empty()) {
        Result<Survey> read = readSurvey(endpoint, m_connection.options().stop);
        if (read || m_survey || !endpoint.managementUrl.empty()) {
            WEIR_ASSIGN(m_survey, std::move(read));
        }
        m_surveyedAt = SteadyClock::now();
    }
    return m_survey ? &*m_survey : nullptr;
}

Result<DeadLetterRoute> RabbitNode::deadLetterRoute(const std::string &path)
{
    using Kind = DeadLetterRoute::Kind;
    const dialect::Layout &layout = m_connection.layout();
    const std::string address = layout.spelt(dialect::deadLetterAddress(path)).text();
    const std::string named = transport().nodeOf(layout, address);
    const Result<RabbitQueue> letters = queue(named);
    if (letters || letters.error().kind != ErrorKind::NotFound) {
        WEIR_TRY(letters);
        return DeadLetterRoute{Kind::Own, nameAt(named)};
    }
    if (layout.addresses.contains(address))
        return DeadLetterRoute{};
    const std::string node = transport().nodeOf(layout, path);
    WEIR_ASSIGN(const Survey *all, survey(std::chrono::seconds(30)));
    if (all && all->queues.contains(nameAt(node)))
        return all->queues.at(nameAt(node)).deadLetters;
    WEIR_ASSIGN(const RabbitQueue main, queue(node));
    // Only the default exchange can be followed without seeing bindings.
    const Value key = valueIn(main.arguments, "x-dead-letter-routing-key");
    if (valueIn(main.arguments, "x-dead-letter-exchange") != Value::text("") || key.isNull())
        return DeadLetterRoute{};
    const Result<RabbitQueue> target = queue(queueNode(key.toText()));
    if (!target && target.error().kind == ErrorKind::NotFound)
        return DeadLetterRoute{Kind::Dropped};
    WEIR_TRY(target);
    const bool isLive = main.withoutPolicy().retriesThrough(target->withoutPolicy());
    return DeadLetterRoute{isLive ? Kind::Retried : Kind::Own, key.toText()};
}

} // namespace weir::rabbitmq
