#include "core/bus/rabbitmq/amqp091/publisher.h"

#include "core/bus/amqp/wire.h"

namespace weir::amqp091 {

Publisher::Publisher(Client &client) : Channel(client)
{
    const amqp_confirm_select_t confirming{};
    ask(AMQP_CONFIRM_SELECT_METHOD, &confirming);
}

bus::Answer Publisher::publish(std::string_view exchange, std::string_view key,
                               const Content &content)
{
    const amqp_basic_publish_t way{
        .exchange = bytesOf(exchange), .routing_key = bytesOf(key), .mandatory = 1};
    const Result<> allowed = connection().endpoint().checkWritable().and_then([&] {
        send(AMQP_BASIC_PUBLISH_METHOD, &way);
        send(content);
        return health();
    });
    if (!allowed)
        return bus::Answer::of(Failure(allowed.error()));
    return (m_unconfirmed[++m_published] = {{}, std::hash<std::string>()(content.body)}).answer;
}

bool Publisher::hasRoom() const
{
    constexpr std::size_t mostUnconfirmed = 2000;
    return m_unconfirmed.size() < mostUnconfirmed && unsentBytes() < amqp::Wire::bufferBytes;
}

void Publisher::handle(amqp_method_number_t method, const void *arguments, Content &&content)
{
    if (method == AMQP_BASIC_ACK_METHOD) {
        const auto &ack = *static_cast<const amqp_basic_ack_t *>(arguments);
        conclude(ack.delivery_tag, ack.multiple, "");
    } else if (method == AMQP_BASIC_NACK_METHOD) {
        const auto &nack = *static_cast<const amqp_basic_nack_t *>(arguments);
        conclude(
            nack.delivery_tag, nack.multiple,
            fail(ErrorKind::Transient, "The bus did not accept a message. Its queue may be full."));
    } else if (method == AMQP_BASIC_RETURN_METHOD) {
        const std::size_t hash = std::hash<std::string>()(content.body);
        for (const auto &[number, sent] : m_unconfirmed) {
            if (sent.bodyHash == hash)
                sent.answer.resolve(
                    fail(ErrorKind::Transient,
                         "The bus did not accept a message: it found no queue for it."));
        }
    }
}

void Publisher::abort(const Error &reason)
{
    conclude(m_published, true, Failure(reason));
}

void Publisher::conclude(std::uint64_t number, bool withEarlier, const Result<std::string> &outcome)
{
    auto each = withEarlier ? m_unconfirmed.begin() : m_unconfirmed.lower_bound(number);
    for (; each != m_unconfirmed.end() && each->first <= number; each = m_unconfirmed.erase(each))
        each->second.answer.resolve(outcome);
}

} // namespace weir::amqp091
