#include "core/bus/management.h"

#include "core/bus/request_channel.h"
#include "core/dialect/address.h"
#include "core/dialect/broker_fields.h"
#include "core/dialect/names.h"

#include <algorithm>

namespace weir::bus {

Management::Management(Connection &connection, std::unique_ptr<RequestChannel> channel)
    : m_connection(connection), m_channel(std::move(channel))
{}

Management::~Management() = default;

Result<std::unique_ptr<Management>> Management::open(Connection &connection,
                                                     const std::string &address)
{
    WEIR_ASSIGN(auto channel,
                RequestChannel::open(connection, dialect::managementAddress(address)));
    return std::unique_ptr<Management>(new Management(connection, std::move(channel)));
}

Result<std::vector<Message>> Management::peek(std::int64_t fromSequence, int count)
{
    const proton::message request(amqp::ControlMap{{"from-sequence-number", fromSequence},
                                                   {"message-count", std::int32_t(count)}});
    WEIR_ASSIGN(const proton::value reply,
                m_connection.await(m_channel->request(dialect::operation::peek, request)));

    using Entries = std::vector<proton::value>;
    std::vector<Message> messages;
    for (const proton::value &entry :
         amqp::entryAs<Entries>(reply, "messages").value_or(Entries())) {
        const auto bytes = amqp::entryAs<proton::binary>(entry, "message");
        if (!bytes)
            return fail(ErrorKind::Refused, "The bus answered a peek in an unknown form.");
        WEIR_ASSIGN(messages.emplace_back(), Message::parse(std::string(*bytes)));
    }
    return messages;
}

Result<> Management::browse(std::int64_t fromSequence, int pageSize,
                            const std::function<bool(Message &)> &visit)
{
    for (;;) {
        WEIR_ASSIGN(std::vector<Message> page, peek(fromSequence, pageSize));
        if (page.empty())
            return {};
        const std::optional<dialect::Position> last = dialect::positionOf(page.back());
        if (!last || last->sequence < fromSequence)
            return fail(ErrorKind::Refused, "The bus's peeked messages are not numbered in order.");
        fromSequence = last->sequence + 1;
        if (!std::ranges::all_of(page, visit))
            return {};
    }
}

Management::Renewal Management::renewLock(std::string_view deliveryTag,
                                          const std::string &receiverName)
{
    const proton::uuid token = proton::uuid::copy(dialect::swapLockTokenOrder(deliveryTag).data());
    proton::message request(amqp::ControlMap{{"lock-tokens", std::vector{token}}});
    request.properties().put("associated-link-name", receiverName);
    const RequestChannel::Reply reply = m_channel->request(dialect::operation::renewLock, request);

    return [reply]() -> std::optional<Result<Timestamp>> {
        if (!reply.ready())
            return std::nullopt;
        WEIR_TRY(reply.result());
        const auto ends =
            amqp::entryAs<std::vector<proton::timestamp>>(*reply.result(), "expirations");
        if (!ends || ends->empty())
            return fail(ErrorKind::Refused, "The bus answered a lock renewal in an unknown form.");
        return fromUnixMs(ends->front().milliseconds());
    };
}

} // namespace weir::bus
