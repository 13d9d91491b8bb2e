#include "core/bus/servicebus/request_channel.h"

#include "core/bus/amqp/transfer.h"
#include "core/bus/dialect/conditions.h"
#include "core/bus/dialect/names.h"

#include <proton/engine.h>

namespace weir::servicebus {
namespace {

// `$cbs` spells its properties with hyphens and `$management` without.
template<typename T>
T propertyOf(const proton::message &reply, const char *name, const char *hyphenated)
{
    const auto &properties = reply.properties();
    return amqp::valueAs<T>(properties.get(properties.exists(name) ? name : hyphenated))
        .value_or(T());
}

Result<proton::value> bodyOf(const proton::message &reply)
{
    const int status = propertyOf<int>(reply, "statusCode", "status-code");
    auto condition = propertyOf<std::string>(reply, "errorCondition", "error-condition");
    if (status / 100 == 2)
        return reply.body();
    if (condition == dialect::condition::messageNotFound)
        return proton::value(); // One of the ways in which a peek ends.
    if (condition.empty())
        condition = status == 503   ? dialect::condition::busy
                    : status == 401 ? dialect::condition::unauthorized
                    : status == 404 ? dialect::condition::notFound
                                    : fmt::format("status {}", status);
    return Failure(dialect::errorFrom(
        condition, propertyOf<std::string>(reply, "statusDescription", "status-description")));
}

} // namespace

RequestChannel::RequestChannel(bus::Connection &connection,
                               std::unique_ptr<bus::SendingLink> requests)
    : Link(connection, Direction::Receiving, requests->address()), m_requests(std::move(requests))
{}

Result<std::unique_ptr<RequestChannel>> RequestChannel::open(bus::Connection &connection,
                                                             const std::string &node)
{
    WEIR_ASSIGN(std::unique_ptr<bus::SendingLink> requests,
                bus::SendingLink::open(connection, node));
    std::unique_ptr<RequestChannel> channel(new RequestChannel(connection, std::move(requests)));
    WEIR_TRY(channel->attach());
    return channel;
}

RequestChannel::Reply RequestChannel::request(const char *operation, proton::message message)
{
    if (const Result<> state = health(); !state)
        return Reply::of(Failure(state.error()));
    const std::string id = std::to_string(m_nextId++);
    message.id(id);
    message.reply_to(m_replyAddress);
    message.properties().put("operation", operation);
    pn_link_flow(link(), 1);
    Outstanding &outstanding = m_outstanding[id];
    outstanding.transfer = m_requests->sendEncoded(amqp::encodeControl(message));
    return outstanding.reply;
}

void RequestChannel::handle(pn_delivery_t *delivery)
{
    if (!amqp::hasArrived(delivery))
        return;
    const Result<proton::message> reply = amqp::decodeControl(amqp::takeBytes(delivery));
    amqp::setOutcome(delivery, amqp::Outcome::accepted());
    pn_delivery_settle(delivery);
    if (!reply)
        return abort(reply.error());
    const std::string id = amqp::valueAs<std::string>(reply->correlation_id()).value_or("");
    if (const auto entry = m_outstanding.extract(id))
        entry.mapped().reply.resolve(bodyOf(*reply));
}

void RequestChannel::abort(const Error &reason)
{
    for (const auto &entry : std::exchange(m_outstanding, {}))
        entry.second.reply.resolve(Failure(reason));
}

void RequestChannel::keepHouse()
{
    std::erase_if(m_outstanding, [](const auto &entry) {
        const auto &[transfer, reply] = entry.second;
        if (transfer.ready() && !transfer.result())
            reply.resolve(Failure(transfer.result().error()));
        return reply.ready();
    });
}

} // namespace weir::servicebus
