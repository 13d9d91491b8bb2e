#include "core/bus/rabbitmq/rabbit_node.h"

#include "core/bus/amqp/transfer.h"
#include "core/bus/connection.h"
#include "core/bus/rabbitmq/management_api.h"
#include "core/bus/rabbitmq/transport.h"
#include "core/bus/rabbitmq/words.h"
#include "core/support/text.h"

#include <proton/engine.h>

namespace weir::rabbitmq {
namespace {

void pairUp(pn_link_t *link)
{
    pn_terminus_set_address(pn_link_source(link), managementNode);
    pn_terminus_set_address(pn_link_target(link), managementNode);
    pn_link_set_snd_settle_mode(link, PN_SND_SETTLED);
    amqp::setEntry(pn_link_properties(link), "paired", Value::boolean(true));
}

} // namespace

class RabbitNode::Requests : public bus::Link
{
public:
    Requests(bus::Connection &connection, const std::string &name)
        : Link(connection, Direction::Sending, managementNode, name)
    {
        pairUp(link());
    }

    using bus::Link::attach;
    void send(const std::string &tag, const Message &request)
    {
        pn_delivery_settle(amqp::transfer(link(), tag, request.encode()));
    }

private:
    void handle(pn_delivery_t *) override {}
    void abort(const Error &) override {}
};

RabbitNode::RabbitNode(bus::Connection &connection)
    : Link(connection, Direction::Receiving, managementNode),
      m_requests(std::make_unique<Requests>(connection, name()))
{
    pairUp(link());
}

RabbitNode::~RabbitNode() = default;

Result<RabbitNode *> RabbitNode::of(bus::Connection &connection)
{
    if (!connection.transportState().has_value()) {
        const std::shared_ptr<RabbitNode> node(new RabbitNode(connection));
        WEIR_TRY(node->m_requests->attach());
        WEIR_TRY(node->attach());
        connection.transportState() = node;
    }
    return std::any_cast<std::shared_ptr<RabbitNode>>(connection.transportState()).get();
}

Result<Value> RabbitNode::request(std::string_view verb, const std::string &path, const Value &body)
{
    using enum Message::Field;
    constexpr unsigned char valueSection = 0x77;
    if (verb != "GET")
        WEIR_TRY(connection().endpoint().checkWritable());
    WEIR_ASSIGN(Message message, Message::parse(encoding::described(valueSection, body.encoded())));
    const std::string id = std::to_string(++m_lastId);
    message.setField(MessageId, Value::text(id));
    message.setField(To, Value::text(path));
    message.setField(Subject, Value::text(verb));
    message.setField(ReplyTo, Value::text("$me"));

    m_reply.reset();
    pn_link_flow(link(), 1);
    connection().flush();
    m_requests->send(id, message);
    WEIR_TRY(connection().waitUntil([this] { return m_reply || !health(); }));
    WEIR_TRY(health());
    WEIR_TRY(*m_reply);

    const std::string status = (*m_reply)->field(Subject).toText();
    const Message::Body answer = (*m_reply)->body();
    if (!status.starts_with('2'))
        return fail(status == "404"           ? ErrorKind::NotFound
                    : status.starts_with('4') ? ErrorKind::Refused
                                              : ErrorKind::Transient,
                    "RabbitMQ says: {}.", oneLine(answer.bytes, 500));
    return answer.isEncoded ? Value::fromEncoded(encoding::describedOf(answer.bytes)->value)
                            : Value();
}

Result<RabbitQueue> RabbitNode::queue(const std::string &node)
{
    if (!node.starts_with("/queues/") || node.find('/', 8) != std::string::npos)
        return fail(ErrorKind::Refused, "{} is not a queue.", oneLine(node, 300));
    WEIR_ASSIGN(const Value answer, request("GET", node));
    const Properties facts = propertiesOf(answer.encoded());
    return RabbitQueue{valueIn(facts, "type").toText(),
                       valueIn(facts, "message_count").asInteger().value_or(0),
                       valueIn(facts, "consumer_count").asInteger().value_or(0),
                       propertiesOf(valueIn(facts, "arguments").encoded())};
}

Result<const Survey *> RabbitNode::survey(Milliseconds maxAge)
{
    constexpr std::chrono::minutes betweenGuesses{5};
    const bus::Endpoint &endpoint = connection().endpoint();
    const bool isDue =
        !m_surveyedAt || SteadyClock::now() - *m_surveyedAt >= (m_survey ? maxAge : betweenGuesses);
    if (isDue && !managementUrlOf(endpoint).empty()) {
        Result<Survey> read = readSurvey(endpoint, connection().options().stop);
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
    const dialect::Layout &layout = connection().layout();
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
    const bool isLive =
        !valueIn(target->arguments, "x-dead-letter-exchange").isNull()
        || (!valueIn(main.arguments, "x-message-ttl").isNull() && main.consumers == 0);
    return DeadLetterRoute{isLive ? Kind::Retried : Kind::Own, key.toText()};
}

void RabbitNode::handle(pn_delivery_t *delivery)
{
    if (!amqp::hasArrived(delivery))
        return;
    Result<Message> reply = Message::parse(amqp::takeBytes(delivery));
    pn_delivery_settle(delivery);
    if (!reply || reply->field(Message::Field::CorrelationId).toText() == std::to_string(m_lastId))
        m_reply = std::move(reply);
}

} // namespace weir::rabbitmq
