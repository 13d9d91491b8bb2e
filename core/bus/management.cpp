#include "core/bus/management.h"

#include "core/bus/request_channel.h"
#include "core/dialect/address.h"
#include "core/dialect/broker_fields.h"
#include "core/dialect/names.h"

#include <algorithm>

namespace weir::bus {
namespace {

std::vector<proton::value> entriesOf(const proton::value &reply)
{
    using Entries = std::vector<proton::value>;
    return amqp::entryAs<Entries>(reply, "messages").value_or(Entries());
}

Result<Message> messageOf(const proton::value &entry)
{
    const auto bytes = amqp::entryAs<proton::binary>(entry, "message");
    if (!bytes)
        return fail(ErrorKind::Refused, "The bus gave a message in an unknown form.");
    return Message::parse({reinterpret_cast<const char *>(bytes->data()), bytes->size()});
}

std::vector<proton::uuid> tokensOf(const std::vector<std::string> &deliveryTags)
{
    std::vector<proton::uuid> tokens;
    tokens.reserve(deliveryTags.size());
    for (const std::string &tag : deliveryTags)
        tokens.push_back(proton::uuid::copy(dialect::swapLockTokenOrder(tag).data()));
    return tokens;
}

} // namespace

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

    std::vector<Message> messages;
    for (const proton::value &entry : entriesOf(reply)) {
        WEIR_ASSIGN(messages.emplace_back(), messageOf(entry));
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

Result<std::int64_t> Management::end()
{
    std::int64_t end = 0;
    bool isGrowing = true;
    for (std::int64_t step = 1; step > 0;) {
        WEIR_ASSIGN(const std::vector<Message> page, peek(end + step - 1, 1));
        if (!page.empty())
            end = dialect::positionOf(page.front()).value_or(dialect::Position()).sequence + 1;
        isGrowing = isGrowing && !page.empty();
        step = isGrowing ? 2 * step : step / 2;
    }
    return end;
}

Result<std::optional<Management::Deferred>> Management::receiveDeferred(std::int64_t sequence)
{
    const proton::message request(amqp::ControlMap{{"sequence-numbers", std::vector{sequence}},
                                                   {"receiver-settle-mode", std::uint32_t(1)}});
    WEIR_ASSIGN(const proton::value reply, m_connection.await(m_channel->request(
                                               dialect::operation::receiveDeferred, request)));
    const std::vector<proton::value> entries = entriesOf(reply);
    const auto token =
        entries.empty() ? std::nullopt : amqp::entryAs<proton::uuid>(entries.front(), "lock-token");
    if (!token)
        return std::nullopt;
    WEIR_ASSIGN(Message message, messageOf(entries.front()));
    return Deferred{dialect::swapLockTokenOrder(std::string(token->begin(), token->end())),
                    std::move(message)};
}

Result<> Management::settle(const std::string &deliveryTag, const char *status)
{
    const proton::message request(amqp::ControlMap{{"lock-tokens", tokensOf({deliveryTag})},
                                                   {"disposition-status", std::string(status)}});
    WEIR_TRY(
        m_connection.await(m_channel->request(dialect::operation::updateDisposition, request)));
    return {};
}

Management::Renewal Management::renewLocks(const std::vector<std::string> &deliveryTags,
                                           const std::string &receiverName)
{
    proton::message request(amqp::ControlMap{{"lock-tokens", tokensOf(deliveryTags)}});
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
