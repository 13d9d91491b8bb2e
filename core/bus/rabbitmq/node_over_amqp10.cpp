// RabbitMQ 4's management over AMQP 1.0: requests in the manner of HTTP, on a pair of links.

#include "core/bus/amqp/transfer.h"
#include "core/bus/link.h"
#include "core/bus/rabbitmq/rabbit_node.h"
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

class Requests : public bus::Link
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

class Amqp10Node : public RabbitNode, private bus::Link
{
public:
    explicit Amqp10Node(bus::Connection &connection)
        : RabbitNode(connection), Link(connection, Direction::Receiving, managementNode),
          m_requests(connection, name())
    {
        pairUp(link());
    }

    Result<> open()
    {
        return m_requests.attach().and_then([this] { return attach(); });
    }

    Result<std::vector<Binding>> bindings(const Binding &like) override
    {
        WEIR_ASSIGN(
            const Value list,
            request("GET",
                    fmt::format("/bindings?src={}&dst{}={}&key={}", percentEncoded(like.exchange),
                                isExchange(like.target) ? 'e' : 'q',
                                percentEncoded(nameAt(like.target)), percentEncoded(like.key))));
        std::vector<Binding> all;
        for (const std::string_view item :
             encoding::itemsOf(list.encoded()).value_or(encoding::Slices())) {
            const Properties facts = propertiesOf(item);
            all.push_back({like.exchange, like.target, like.key,
                           propertiesOf(valueIn(facts, "arguments").encoded()),
                           valueIn(facts, "location").toText()});
        }
        return all;
    }

    Result<> putQueue(const std::string &node, const Properties &arguments) override
    {
        return change(
            "PUT", node,
            {{"durable", Value::boolean(true)}, {"arguments", mapOf(arguments, Value::text)}});
    }

    Result<> putExchange(const std::string &node, const char *type,
                         const Properties &arguments) override
    {
        return change("PUT", node,
                      {{"type", Value::text(type)},
                       {"durable", Value::boolean(true)},
                       {"arguments", mapOf(arguments, Value::text)}});
    }

    Result<> remove(const std::string &node) override { return change("DELETE", node); }

    Result<> bind(const Binding &binding) override
    {
        return change("POST", "/bindings",
                      {{"source", Value::text(binding.exchange)},
                       {isExchange(binding.target) ? "destination_exchange" : "destination_queue",
                        Value::text(nameAt(binding.target))},
                       {"binding_key", Value::text(binding.key)},
                       {"arguments", mapOf(binding.arguments, Value::text)}});
    }

    Result<> unbind(const Binding &found) override { return change("DELETE", found.location); }

private:
    Result<RabbitQueue> readQueue(const std::string &node) override
    {
        WEIR_ASSIGN(const Value answer, request("GET", node));
        const Properties facts = propertiesOf(answer.encoded());
        return RabbitQueue{valueIn(facts, "type").toText(),
                           valueIn(facts, "message_count").asInteger().value_or(0),
                           valueIn(facts, "consumer_count").asInteger().value_or(0),
                           propertiesOf(valueIn(facts, "arguments").encoded()),
                           valueIn(facts, "auto_delete").asBoolean() == true};
    }

    Result<> change(std::string_view verb, const std::string &path, const Properties &body = {})
    {
        WEIR_TRY(connection().endpoint().checkWritable());
        WEIR_TRY(request(verb, path, body.empty() ? Value() : mapOf(body, Value::text)));
        return {};
    }

    /// Gives the body of a good answer. An unknown request ends the AMQP session.
    Result<Value> request(std::string_view verb, const std::string &path, const Value &body = {})
    {
        using enum Message::Field;
        constexpr unsigned char valueSection = 0x77;
        WEIR_ASSIGN(Message message,
                    Message::parse(encoding::described(valueSection, body.encoded())));
        const std::string id = std::to_string(++m_lastId);
        message.setField(MessageId, Value::text(id));
        message.setField(To, Value::text(path));
        message.setField(Subject, Value::text(verb));
        message.setField(ReplyTo, Value::text("$me"));

        m_reply.reset();
        pn_link_flow(link(), 1);
        connection().flush();
        m_requests.send(id, message);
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

    void handle(pn_delivery_t *delivery) override
    {
        if (!amqp::hasArrived(delivery))
            return;
        Result<Message> reply = Message::parse(amqp::takeBytes(delivery));
        pn_delivery_settle(delivery);
        if (!reply
            || reply->field(Message::Field::CorrelationId).toText() == std::to_string(m_lastId))
            m_reply = std::move(reply);
    }

    void abort(const Error &) override {}

    Requests m_requests;
    std::optional<Result<Message>> m_reply;
    std::uint64_t m_lastId = 0;
};

} // namespace

Result<std::shared_ptr<RabbitNode>> nodeOverAmqp10(bus::Connection &connection)
{
    auto node = std::make_shared<Amqp10Node>(connection);
    WEIR_TRY(node->open());
    return node;
}

} // namespace weir::rabbitmq
