#include "core/bus/rabbitmq/stream_log.h"

#include "core/bus/rabbitmq/amqp091/client.h"
#include "core/bus/rabbitmq/words.h"

namespace weir::rabbitmq {
namespace {

class StreamLog : public bus::LogReader, private amqp091::Channel
{
public:
    explicit StreamLog(amqp091::Client &client) : Channel(client) {}

    Result<> open(std::string_view name, Timestamp from)
    {
        ask(AMQP_BASIC_QOS_METHOD, &prefetch);
        amqp091::Pool pool;
        const amqp_basic_consume_t consuming{
            .queue = amqp091::bytesOf(name),
            .arguments =
                tableOf({{"x-stream-offset", Value::time(std::max(from, Timestamp()))}}, pool)};
        WEIR_TRY(call(AMQP_BASIC_CONSUME_METHOD, &consuming));
        return {};
    }

    // Nothing marks the end of what a stream has, so at first it waits for a silence.
    Result<std::vector<Message>> read() override
    {
        const Milliseconds silence(std::exchange(m_hasCaughtUp, true) ? 0 : 100);
        for (std::size_t before = SIZE_MAX;
             m_arrived.size() != before && m_bytes < mostBytesAtOnce;) {
            before = m_arrived.size();
            if (const amqp_basic_ack_t ack{std::exchange(m_unacknowledged, 0), 1};
                ack.delivery_tag != 0)
                send(AMQP_BASIC_ACK_METHOD, &ack);
            WEIR_TRY(call(AMQP_BASIC_QOS_METHOD, &prefetch)); // For the round trip.
            WEIR_TRY(connection().waitFor([&] { return m_arrived.size() != before; }, silence));
        }
        m_bytes = 0;
        return std::exchange(m_arrived, {});
    }

private:
    static constexpr amqp_basic_qos_t prefetch{.prefetch_count = 100};

    void handle(amqp_method_number_t method, const void *arguments,
                amqp091::Content &&content) override
    {
        if (method == AMQP_BASIC_CANCEL_METHOD)
            failWith({ErrorKind::Transient, "The bus has stopped handing out a stream."});
        if (method != AMQP_BASIC_DELIVER_METHOD)
            return;
        m_unacknowledged = static_cast<const amqp_basic_deliver_t *>(arguments)->delivery_tag;
        m_bytes += content.body.size();
        m_arrived.push_back(Message::withBody(content.body));
    }

    std::vector<Message> m_arrived;
    std::size_t m_bytes = 0;
    std::uint64_t m_unacknowledged = 0; ///< The latest tag.
    bool m_hasCaughtUp = false;
};

} // namespace

// A stream drops whole segments, so they are small.
Result<> createStreamLog(RabbitNode &node, const dialect::TeamLog &log)
{
    WEIR_TRY(node.putExchange(exchangeNode(log.path), "fanout", {}));
    WEIR_TRY(node.putQueue(queueNode(log.path),
                           {{"x-queue-type", Value::text("stream")},
                            {"x-max-age", Value::text(fmt::format("{}s", log.retention.count()))},
                            {"x-max-length-bytes", Value::int64(64 << 20)},
                            {"x-stream-max-segment-size-bytes", Value::int64(256 << 10)}}));
    return node.bind({log.path, queueNode(log.path)});
}

Result<std::unique_ptr<bus::LogReader>> openStreamLog(bus::Connection &connection,
                                                      const dialect::TeamLog &log, Timestamp from)
{
    WEIR_ASSIGN(amqp091::Client * client, RabbitNode::of(connection).and_then(&RabbitNode::client));
    auto reader = std::make_unique<StreamLog>(*client);
    WEIR_TRY(reader->open(log.path, from));
    return reader;
}

} // namespace weir::rabbitmq
