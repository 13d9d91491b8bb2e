#include "core/bus/rabbitmq/sources.h"

#include "core/bus/dialect/names.h"
#include "core/bus/rabbitmq/amqp091/consumer.h"
#include "core/bus/rabbitmq/rabbit_node.h"
#include "core/bus/rabbitmq/words.h"
#include "core/bus/receiving_link.h"

#include <unordered_set>

namespace weir::rabbitmq {
namespace {

using bus::Connection, bus::Delivery, bus::Source;

bool needsAmqp091(const Connection &connection, const std::string &address)
{
    return !connection.capabilities().amqp10
           || connection.options().findings->update(
               [&](const auto &all) { return all.contains(connection.nodeOf(address)); });
}

/// They remember a failure that calls for AMQP 0-9-1.
Source::Handlers learning(Connection &connection, const std::string &address,
                          Source::Handlers handlers)
{
    handlers.failure = [&connection, node = connection.nodeOf(address),
                        next = handlers.failure](Source &source, const Error &error) {
        if (isChangeOfProtocol(error))
            connection.options().findings->update([&](auto &all) { all.insert(node); });
        next(source, error);
    };
    return handlers;
}

Result<std::unique_ptr<Source>> openLinkUntilConverted(Connection &connection,
                                                       const std::string &address,
                                                       Source::Handlers handlers)
{
    handlers.arrival = [&connection, next = handlers.arrival](Source &source, Delivery delivery,
                                                              Result<Message> message,
                                                              std::size_t bytes) {
        if (message && amqp091::mayBeConverted(*message))
            return connection.failWith(changeOfProtocol());
        next(source, delivery, std::move(message), bytes);
    };
    return bus::ReceivingLink::open(connection, address, learning(connection, address, handlers));
}

Result<std::unique_ptr<amqp091::Consumer>> makeConsumer(Connection &connection,
                                                        const std::string &address, Source::Use use,
                                                        const Source::Handlers &handlers)
{
    WEIR_ASSIGN(RabbitNode * node, RabbitNode::of(connection));
    WEIR_ASSIGN(const RabbitQueue facts, node->queue(connection.nodeOf(address)));
    amqp091::Consumer::Queue queue{nameAt(connection.nodeOf(address)), facts.type != "classic"};
    if (use == Source::Use::Consuming) {
        WEIR_ASSIGN(const DeadLetterRoute route, node->deadLetterRoute(address));
        if (route.kind == DeadLetterRoute::Kind::Own || route.kind == DeadLetterRoute::Kind::Shared)
            queue.deadLetters = route.queue;
    }
    WEIR_ASSIGN(amqp091::Client * client, node->client());
    return std::make_unique<amqp091::Consumer>(*client, std::move(queue), use, handlers);
}

/// A conversion from AMQP 1.0 would have given it none of these.
void markUnlessEvident(Message &message)
{
    const auto isOnlyOf091 = [](const Property &header) {
        return header.value.kind() == Value::Kind::Other;
    };
    if (std::ranges::none_of(message.properties(), isOnlyOf091))
        message.setAnnotation(unverifiedAnnotation, Value::boolean(true));
}

std::size_t bodyHashOf(const Message &message)
{
    return std::hash<std::string>()(message.body().bytes);
}

class BothProtocols : public Source
{
public:
    BothProtocols(Connection &connection, std::string address, bool isClassic, Handlers handlers)
        : m_connection(connection), m_address(std::move(address)), m_isClassic(isClassic),
          m_handlers(std::move(handlers))
    {}

    Result<> open()
    {
        Handlers handlers = learning(m_connection, m_address, m_handlers);
        handlers.arrival = std::bind_front(&BothProtocols::takeFromLink, this);
        WEIR_ASSIGN(m_link, bus::ReceivingLink::open(m_connection, m_address, handlers));
        return {};
    }

    // Only a classic queue puts what comes back where it was. Another must be passed through first.
    Result<bool> fetchAtHand(std::size_t most) override
    {
        constexpr std::size_t largestStep = 1000;
        for (const std::size_t before = arrived; arrived == before;) {
            if (m_givenBack == 0) {
                WEIR_ASSIGN(
                    const bool hasMore,
                    m_link->fetchAtHand(std::max(most, std::min(m_converted.size(), largestStep))));
                if (!hasMore && m_converted.empty())
                    return false;
                if (m_isClassic || !hasMore)
                    WEIR_TRY(giveBackConverted());
            }
            if (m_givenBack > 0)
                WEIR_TRY(takeAgain(std::min(most, m_givenBack)));
        }
        return true;
    }

    Result<> awaitSettlements() override
    {
        return m_consumer ? m_consumer->awaitSettlements() : Result<>();
    }
    std::int64_t consumers() const override
    {
        return 1 + (m_consumer ? m_consumer->consumers() : 0);
    }

    // Its two parts settle, and it never has credit.
    std::size_t credit() const override { return 0; }
    void grant(std::size_t) override {}
    void revoke() override {}
    void stop() override {}
    bool isDraining() const override { return false; }
    void settle(Delivery, const amqp::Outcome &) override {}

private:
    void takeFromLink(Source &link, Delivery delivery, Result<Message> message, std::size_t bytes)
    {
        if (message && amqp091::mayBeConverted(*message)) {
            m_converted.push_back(delivery);
            m_bodies.insert(bodyHashOf(*message));
            return;
        }
        ++arrived;
        m_handlers.arrival(link, delivery, std::move(message), bytes);
    }

    void takeFromConsumer(Source &consumer, Delivery delivery, Result<Message> message,
                          std::size_t bytes)
    {
        if (message && !m_bodies.extract(bodyHashOf(*message))) // It has only just come.
            markUnlessEvident(*message);
        ++arrived;
        m_givenBack -= m_givenBack > 0 ? 1 : 0;
        m_handlers.arrival(consumer, delivery, std::move(message), bytes);
    }

    Result<> giveBackConverted()
    {
        m_givenBack = m_converted.size();
        for (const Delivery delivery : std::exchange(m_converted, {})) {
            m_link->settle(delivery, amqp::Outcome::released());
            m_link->forget(delivery);
        }
        // Some may expire meanwhile, so it waits only while the count rises.
        WEIR_ASSIGN(RabbitNode * node, RabbitNode::of(m_connection));
        std::int64_t ready = 0;
        for (auto roseAt = SteadyClock::now();
             ready < std::int64_t(m_givenBack)
             && SteadyClock::now() - roseAt < std::chrono::seconds(5);) {
            WEIR_ASSIGN(const RabbitQueue queue, node->queue(m_connection.nodeOf(m_address)));
            roseAt = queue.ready > std::exchange(ready, queue.ready) ? SteadyClock::now() : roseAt;
        }
        return {};
    }

    Result<> takeAgain(std::size_t count)
    {
        if (!m_consumer) {
            Handlers handlers = m_handlers;
            handlers.arrival = std::bind_front(&BothProtocols::takeFromConsumer, this);
            WEIR_ASSIGN(m_consumer, makeConsumer(m_connection, m_address, Use::Holding, handlers));
        }
        WEIR_ASSIGN(const bool hasMore, m_consumer->fetchAtHand(count));
        m_givenBack = hasMore ? m_givenBack : 0;
        m_consumer->stop();
        return m_connection.waitUntil([this] { return !m_consumer->isDraining(); });
    }

    Connection &m_connection;
    std::string m_address;
    bool m_isClassic;
    Handlers m_handlers;
    std::unique_ptr<bus::ReceivingLink> m_link;
    std::unique_ptr<amqp091::Consumer> m_consumer;
    std::vector<Delivery> m_converted; ///< The link still holds them.
    std::size_t m_givenBack = 0;
    std::unordered_multiset<std::size_t> m_bodies; ///< Of both.
};

} // namespace

Error changeOfProtocol()
{
    return {ErrorKind::Transient,
            "The queue has a message that may have been published over AMQP 0-9-1, and only that "
            "protocol keeps such a message exact.",
            dialect::condition::forced};
}

bool isChangeOfProtocol(const Error &error)
{
    return error.message == changeOfProtocol().message;
}

Result<std::unique_ptr<Source>> openConsumer(Connection &connection, const std::string &address,
                                             Source::Use use, const Source::Handlers &handlers)
{
    WEIR_ASSIGN(auto consumer, makeConsumer(connection, address, use, handlers));
    if (use == Source::Use::Consuming)
        WEIR_TRY(consumer->attach());
    return consumer;
}

Result<std::unique_ptr<Source>> openForHolding(Connection &connection, const std::string &address,
                                               const Source::Handlers &handlers)
{
    if (needsAmqp091(connection, address)) {
        Source::Handlers marking = handlers;
        if (connection.capabilities().amqp10)
            marking.arrival = [next = handlers.arrival](Source &source, Delivery delivery,
                                                        Result<Message> message,
                                                        std::size_t bytes) {
                if (message)
                    markUnlessEvident(*message);
                next(source, delivery, std::move(message), bytes);
            };
        return openConsumer(connection, address, Source::Use::Holding, marking);
    }
    WEIR_ASSIGN(RabbitNode * node, RabbitNode::of(connection));
    WEIR_ASSIGN(const RabbitQueue queue, node->queue(connection.nodeOf(address)));
    if (valueIn(queue.arguments, "x-single-active-consumer").asBoolean() == true)
        return openLinkUntilConverted(connection, address, handlers);
    auto both =
        std::make_unique<BothProtocols>(connection, address, queue.type == "classic", handlers);
    WEIR_TRY(both->open());
    return both;
}

// Any real subscription would get one. RabbitMQ checks the right first, and then this argument.
Result<> checkMaySubscribe(Connection &connection, const std::string &address)
{
    WEIR_ASSIGN(amqp091::Client * client, RabbitNode::of(connection).and_then(&RabbitNode::client));
    amqp091::Channel channel(*client);
    amqp091::Pool pool;
    const amqp_basic_consume_t invalid{.queue = pool.copy(nameAt(connection.nodeOf(address))),
                                       .arguments =
                                           tableOf({{"x-priority", Value::text("none")}}, pool)};
    const auto answer = channel.call(AMQP_BASIC_CONSUME_METHOD, &invalid);
    return answer || answer.error().kind == ErrorKind::Refused ? Result<>()
                                                               : Failure(answer.error());
}

// A decimal header stops the conversion to AMQP 1.0, and a UUID or an array the other.
Error explainedConversionFailure(Error error)
{
    if (error.condition != amqp091::internalError)
        return error;
    if (error.message.find("from_091") != std::string::npos)
        return changeOfProtocol();
    if (error.message.ends_with("INTERNAL_ERROR."))
        return {
            ErrorKind::Refused,
            "RabbitMQ could not convert a message to AMQP 0-9-1, which others in its queue need. "
            "One that was published over AMQP 1.0 with a UUID as a property does that. Take it out "
            "with its own application.",
            error.condition};
    return error;
}

} // namespace weir::rabbitmq
