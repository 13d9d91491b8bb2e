#include "core/bus/dialect/message_limits.h"
#include "core/bus/rabbitmq/amqp091/publisher.h"
#include "core/bus/rabbitmq/copies.h"
#include "core/bus/rabbitmq/rabbit_node.h"
#include "core/bus/rabbitmq/transport.h"
#include "core/bus/rabbitmq/words.h"
#include "core/bus/sending_link.h"

namespace weir::rabbitmq {
namespace {

using bus::Answer;

/// A message leaves by the protocol that it came by, so that RabbitMQ converts nothing.
class RabbitSender : public bus::Sender
{
public:
    RabbitSender(bus::Connection &connection, std::string address)
        : m_connection(connection), m_address(std::move(address))
    {}

    Result<> open()
    {
        if (m_connection.capabilities().amqp10) {
            WEIR_ASSIGN(m_link, bus::SendingLink::open(m_connection, m_address));
        } else {
            WEIR_TRY(m_connection.authorize(m_address));
        }
        m_node = m_connection.nodeOf(m_address);
        m_name = nameAt(m_node);
        if (m_link)
            return {};
        WEIR_TRY(openPublisher());
        const amqp_exchange_declare_t exchange{.exchange = amqp091::bytesOf(m_name), .passive = 1};
        WEIR_TRY(isExchange(m_node) ? m_publisher->call(AMQP_EXCHANGE_DECLARE_METHOD, &exchange)
                                    : m_publisher->countsOf(m_name));
        return {};
    }

    const std::string &address() const override { return m_address; }

    Result<> health() const override
    {
        WEIR_TRY(m_link ? m_link->health() : m_connection.health());
        return m_publisher ? m_publisher->health() : Result<>();
    }

    std::size_t maxMessageBytes() const override
    {
        return m_link ? m_link->maxMessageBytes() : SIZE_MAX;
    }

    Result<> fits(const Message &message) const override
    {
        constexpr std::size_t surelyFits = 32 << 10;
        if (!goesByAmqp091(m_connection, message))
            return m_link->fits(message);
        if (message.envelopeSize() > surelyFits)
            WEIR_TRY(amqp091::contentOf(message));
        return message.size() > maxMessageBytes() ? dialect::checkSize(message, maxMessageBytes())
                                                  : Result<>();
    }

    bool hasCredit() const override
    {
        return (!m_link || m_link->hasCredit()) && (!m_publisher || m_publisher->hasRoom());
    }

private:
    Answer transfer(const Message &original, const std::string &) override
    {
        const bool is091 = goesByAmqp091(m_connection, original);
        if (is091 != std::exchange(m_wasLast091, is091)) // Two sockets keep no order.
            std::ignore = m_connection.await(m_last);
        if (const Result<> state =
                health().and_then([&] { return is091 ? openPublisher() : Result<>(); });
            !state)
            return Answer::of(Failure(state.error()));
        const std::optional<Message> adapted = adaptedFor(m_connection, original);
        const Message &message = adapted ? *adapted : original;
        return m_last = is091 ? publish(message) : m_link->sendEncoded(message.encode());
    }

    Result<> openPublisher()
    {
        if (!m_publisher) {
            WEIR_ASSIGN(amqp091::Client * client,
                        RabbitNode::of(m_connection).and_then(&RabbitNode::client));
            m_publisher.emplace(*client);
        }
        return {};
    }

    Answer publish(const Message &message)
    {
        if (isExchange(m_node))
            return publish(m_name, keyAt(m_node), message);
        const std::optional<std::string> key = routingKeyToKeep(m_connection, message);
        if (!key)
            return publish({}, m_name, message);
        // The key leads nowhere, and this header to the queue. RabbitMQ removes it.
        Message blindCopy = message;
        blindCopy.removeAnnotations({originalKeyHeader});
        blindCopy.setProperty("BCC",
                              Value::fromEncoded(encoding::list({Value::text(m_name).encoded()})));
        return publish({}, *key, blindCopy);
    }

    Answer publish(std::string_view exchange, std::string_view key, const Message &message)
    {
        const Result<amqp091::Content> content = amqp091::contentOf(message);
        return content ? m_publisher->publish(exchange, key, *content)
                       : Answer::of(Failure(content.error()));
    }

    bus::Connection &m_connection;
    std::string m_address;
    std::string m_node;
    std::string m_name;
    std::unique_ptr<bus::SendingLink> m_link; ///< Null without AMQP 1.0.
    std::optional<amqp091::Publisher> m_publisher;
    Answer m_last = Answer::of("");
    bool m_wasLast091 = false;
};

} // namespace

Result<std::unique_ptr<bus::Sender>> openRabbitSender(bus::Connection &connection,
                                                      const std::string &address)
{
    auto sender = std::make_unique<RabbitSender>(connection, address);
    WEIR_TRY(sender->open());
    return sender;
}

} // namespace weir::rabbitmq
