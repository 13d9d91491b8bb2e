#include "core/bus/servicebus/management_node.h"

#include "core/bus/dialect/address.h"
#include "core/bus/dialect/broker_fields.h"
#include "core/bus/dialect/names.h"

#include "core/bus/dialect/conditions.h"

namespace weir::servicebus {
namespace {

std::vector<proton::uuid> tokensOf(const std::vector<std::string> &deliveryTags)
{
    std::vector<proton::uuid> tokens;
    tokens.reserve(deliveryTags.size());
    for (const std::string &tag : deliveryTags)
        tokens.push_back(proton::uuid::copy(dialect::swapLockTokenOrder(tag).data()));
    return tokens;
}

ManagementNode::Renewal renewalFrom(const RequestChannel::Reply &reply)
{
    return [reply]() -> std::optional<Result<Timestamp>> {
        if (!reply.ready())
            return std::nullopt;
        WEIR_TRY(reply.result());
        const auto ends =
            amqp::entryAs<std::vector<proton::timestamp>>(*reply.result(), "expirations");
        const auto end = ends && !ends->empty()
                             ? ends->front()
                             : amqp::entryAs<proton::timestamp>(*reply.result(), "expiration");
        if (!end)
            return fail(ErrorKind::Refused, "The bus answered a lock renewal in an unknown form.");
        return fromUnixMs(end->milliseconds());
    };
}

} // namespace

Result<proton::value> ManagementNode::call(const char *operation, amqp::ControlMap arguments)
{
    const bool isPeek = operation == std::string_view(dialect::operation::peek);
    const auto unanswered = [this] {
        return fail(ErrorKind::Transient, "The bus does not answer a peek at {}.", m_address);
    };
    if (isPeek && !answersPeeks())
        return unanswered();
    if (!isPeek)
        WEIR_TRY(m_connection.endpoint().checkWritable());
    if (!m_session.empty())
        arguments["session-id"] = m_session;
    proton::message request(arguments);
    if (!m_session.empty())
        request.properties().put("associated-link-name", m_sessionLink);
    for (const auto deadline = SteadyClock::now() + std::chrono::minutes(1);;) {
        WEIR_TRY(m_connection.awaitBudget());
        const RequestChannel::Reply pending = m_channel->request(operation, request);
        if (isPeek) {
            WEIR_TRY(m_connection.waitFor([&pending] { return pending.ready(); }, m_peekTimeout));
            m_overduePeek = pending.ready() ? std::nullopt : std::optional(pending);
            if (m_overduePeek)
                return unanswered();
        }
        Result<proton::value> reply = m_connection.await(pending);
        if (reply || !dialect::isThrottling(reply.error()) || SteadyClock::now() > deadline)
            return reply;
        m_connection.noteThrottling();
    }
}

void ManagementNode::enterSession(std::string id, std::string linkName)
{
    m_session = std::move(id);
    m_sessionLink = std::move(linkName);
}

Result<std::optional<ManagementNode::Deferred>>
ManagementNode::receiveDeferred(std::int64_t sequence)
{
    WEIR_ASSIGN(const proton::value reply, call(dialect::operation::receiveDeferred,
                                                {{"sequence-numbers", std::vector{sequence}},
                                                 {"receiver-settle-mode", std::uint32_t(1)}}));
    m_connection.spend(1);
    using Entries = std::vector<proton::value>;
    const Entries entries = amqp::entryAs<Entries>(reply, "messages").value_or(Entries());
    const auto token =
        entries.empty() ? std::nullopt : amqp::entryAs<proton::uuid>(entries.front(), "lock-token");
    if (!token)
        return std::nullopt;
    const auto bytes = amqp::entryAs<proton::binary>(entries.front(), "message");
    if (!bytes)
        return fail(ErrorKind::Refused, "The bus gave a message in an unknown form.");
    WEIR_ASSIGN(Message message, Message::parse(std::string(*bytes)));
    return Deferred{dialect::swapLockTokenOrder(std::string(token->begin(), token->end())),
                    std::move(message)};
}

Result<std::int64_t> ManagementNode::schedule(const Message &message)
{
    amqp::ControlMap entry{{"message-id", message.field(Message::Field::MessageId).toText()},
                           {"message", proton::binary(message.encode())}};
    if (const std::string session = dialect::sessionOf(message); !session.empty())
        entry["session-id"] = session;
    WEIR_ASSIGN(const proton::value reply, call(dialect::operation::schedule,
                                                {{"messages", std::vector<proton::value>{entry}}}));
    m_connection.spend(1);
    const auto sequences = amqp::entryAs<std::vector<std::int64_t>>(reply, "sequence-numbers");
    if (!sequences || sequences->empty())
        return fail(ErrorKind::Refused, "The bus answered the scheduling in an unknown form.");
    return sequences->front();
}

Result<> ManagementNode::cancelScheduled(std::int64_t sequence)
{
    WEIR_TRY(
        call(dialect::operation::cancelScheduled, {{"sequence-numbers", std::vector{sequence}}}));
    return {};
}

Result<> ManagementNode::settle(const std::string &deliveryTag, Disposition disposition)
{
    const char *status =
        std::array{"completed", "abandoned", "defered"}.at(std::size_t(disposition));
    WEIR_TRY(
        call(dialect::operation::updateDisposition, {{"lock-tokens", tokensOf({deliveryTag})},
                                                     {"disposition-status", std::string(status)}}));
    return {};
}

ManagementNode::Renewal ManagementNode::renewLocks(const std::vector<std::string> &deliveryTags,
                                                   const std::string &receiverName)
{
    proton::message request(amqp::ControlMap{{"lock-tokens", tokensOf(deliveryTags)}});
    request.properties().put("associated-link-name", receiverName);
    return renewalFrom(m_channel->request(dialect::operation::renewLock, request));
}

ManagementNode::Renewal ManagementNode::renewSession(const std::string &id,
                                                     const std::string &receiverName)
{
    proton::message request(amqp::ControlMap{{"session-id", id}});
    request.properties().put("associated-link-name", receiverName);
    return renewalFrom(m_channel->request(dialect::operation::renewSessionLock, request));
}

} // namespace weir::servicebus
