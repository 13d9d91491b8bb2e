#include "core/bus/rabbitmq/transport.h"

#include "core/bus/amqp/wire.h"
#include "core/bus/rabbitmq/copies.h"
#include "core/bus/rabbitmq/delivery_limit.h"
#include "core/bus/rabbitmq/plan.h"
#include "core/bus/rabbitmq/rabbit_node.h"
#include "core/bus/rabbitmq/sources.h"
#include "core/bus/rabbitmq/stage_input.h"
#include "core/bus/rabbitmq/stream_log.h"
#include "core/bus/rabbitmq/words.h"
#include "core/bus/sender.h"
#include "core/message/frameworks.h"
#include "core/support/text.h"

namespace weir::rabbitmq {
namespace {

using bus::Connection;

Failure noDeadLetterQueue(const std::string &path, const DeadLetterRoute &route)
{
    using enum DeadLetterRoute::Kind;
    const std::string name = oneLine(path, 300);
    const std::string target = oneLine(route.queue, 300);
    if (route.kind == Shared || route.kind == Retried)
        return fail(ErrorKind::NotFound,
                    "{0} has no dead-letter queue of its own. Its dead letters go to {1}, {2}. See "
                    "them with: weirctl dlq list {1} --collected",
                    name, target,
                    route.kind == Shared ? "with those of other queues"
                                         : "which may be a live queue");
    if (frameworks::isErrorQueueName(path))
        return fail(ErrorKind::NotFound,
                    "By its name, {0} is an error queue, which holds failed messages itself. See "
                    "them with: weirctl dlq groups {0} --collected",
                    name);
    if (route.kind == Dropped)
        return fail(ErrorKind::NotFound,
                    "{} has no dead-letter queue: RabbitMQ deletes its dead letters.", name);
    return fail(ErrorKind::NotFound,
                "Weir cannot tell which queue has the dead letters of {}. Name that queue with "
                "--collected, or in the project's dead_letter_address. Only RabbitMQ's management "
                "API shows policies and bindings.",
                name);
}

/// Tells the connection where the address leads, if it is that of dead letters.
Result<> locate(Connection &connection, const std::string &address)
{
    const dialect::Address parsed = dialect::Address::parse(address);
    if (parsed.subQueue != dialect::SubQueue::DeadLetters
        || connection.foundNodes().contains(address))
        return {};
    WEIR_ASSIGN(RabbitNode * node, RabbitNode::of(connection));
    WEIR_ASSIGN(const DeadLetterRoute route, node->deadLetterRoute(parsed.entity));
    if (route.kind != DeadLetterRoute::Kind::Own)
        return noDeadLetterQueue(parsed.entity, route);
    connection.foundNodes()[address] = queueNode(route.queue);
    return {};
}

Result<RabbitQueue> queueAt(Connection &connection, const std::string &address)
{
    WEIR_TRY(locate(connection, address));
    WEIR_ASSIGN(RabbitNode * node, RabbitNode::of(connection));
    return node->queue(connection.nodeOf(address));
}

class RabbitMq : public bus::Transport
{
public:
    explicit RabbitMq(bool speaksAmqp10)
        : Transport({.name = "RabbitMQ",
                     .amqp10 = speaksAmqp10,
                     .scans = true,
                     .reasons = true,
                     .counts = true,
                     .sendsToSubscriptions = true,
                     .freesOnClose = true,
                     .drainsAtOnce = true,
                     .logs = true,
                     .keepsBatons = true})
    {}

    std::string dialect() const override { return can.amqp10 ? "" : "0-9-1"; }

    // Version 3's plug-in for AMQP 1.0 does too little.
    bool recognises(const std::string &product, const std::string &version) const override
    {
        return product == "RabbitMQ" && version.starts_with("3.") != can.amqp10;
    }

    bool recognisesRefusal(const Error &error) const override
    {
        // The second is all that is left of the first on Windows.
        return !can.amqp10
               && (error.message.find(R"(AMQP\x00\x00\x09\x01)") != std::string::npos
                   || error.condition == amqp::hungUpUnheard);
    }

    Greeting greetingFor(const bus::Endpoint &endpoint) const override
    {
        return {"vhost:" + (endpoint.virtualHost.empty() ? "/" : endpoint.virtualHost),
                endpoint.keyName};
    }

    Result<> signIn(Connection &connection) const override
    {
        if (!can.amqp10)
            WEIR_TRY(RabbitNode::of(connection));
        return {};
    }

    void signOut(Connection &connection) const override { RabbitNode::close(connection); }

    // Never a bare name: RabbitMQ would quietly create a queue that is not durable.
    std::string nodeOf(const dialect::Layout &layout, const std::string &address) const override
    {
        if (dialect::isTeamLog(address))
            return exchangeNode(address);
        const dialect::Address parsed = layout.spelt(address);
        const bool isMain = parsed.subQueue == dialect::SubQueue::Main;
        if (layout.addresses.contains(parsed.text()) || (isMain && address.starts_with('/'))) {
            const std::string written = Transport::nodeOf(layout, address);
            return written.starts_with('/') ? written : queueNode(written);
        }
        const dialect::EntitySettings *declared = layout.entity(parsed.entity);
        if (isMain && declared && declared->kind == dialect::EntityKind::Topic)
            return exchangeNode(parsed.entity);
        return queueNode(parsed.subQueue == dialect::SubQueue::DeadLetters ? parsed.entity + ".dlq"
                                                                           : parsed.text());
    }

    Result<> authorize(Connection &connection, const std::string &address) const override
    {
        return locate(connection, address);
    }

    Result<std::unique_ptr<bus::Sender>> openSender(Connection &connection,
                                                    const std::string &address) const override
    {
        return openRabbitSender(connection, address);
    }

    Result<std::unique_ptr<bus::Source>>
    openSource(Connection &connection, const std::string &address, bus::Source::Use use,
               const bus::Source::Handlers &handlers) const override
    {
        if (use == bus::Source::Use::Consuming)
            return openForConsuming(connection, address, handlers);
        WEIR_ASSIGN(const auto limit, limitOnHolding(connection, address));
        if (limit)
            WEIR_TRY(renewWornLetters(connection, address, *limit));
        return openForHolding(connection, address, handlers);
    }

    std::string caveatOnConsuming(const Connection &connection,
                                  const std::string &address) const override
    {
        return caveatOnProtocol(connection, address);
    }

    Result<> checkMayListen(Connection &connection, const std::string &address) const override
    {
        return checkMaySubscribe(connection, address);
    }

    Result<std::unique_ptr<bus::Catalog>>
    openCatalog(const bus::Catalog::Access &access) const override
    {
        return makeCatalog(access);
    }

    Result<std::optional<QueueState>> stateOf(Connection &connection,
                                              const std::string &address) const override
    {
        WEIR_ASSIGN(const RabbitQueue queue, queueAt(connection, address));
        return QueueState{queue.ready, queue.consumers,
                          queue.type == "classic"
                              || valueIn(queue.arguments, "x-delivery-limit").asInteger()
                                     >= spareDeliveries};
    }

    Result<> checkMayHold(Connection &connection, const std::string &address) const override
    {
        WEIR_TRY(locate(connection, address));
        WEIR_TRY(limitOnHolding(connection, address));
        return {};
    }

    std::optional<std::string> markOfHolding(Connection &connection,
                                             const std::string &address) const override
    {
        if (!limitOnHolding(connection, address).value_or(std::nullopt))
            return std::nullopt;
        return "This queue has a delivery limit, and each reading counts towards it, also that "
               "for this preview. Before a message could reach it, Weir puts fresh copies in "
               "the place of all. Those that stay may so have fewer deliveries left, or else a "
               "new place, a new time to live and the queue's name as routing key";
    }

    Result<std::unique_ptr<bus::LogReader>>
    openLog(Connection &connection, const dialect::TeamLog &log, Timestamp from) const override
    {
        return openStreamLog(connection, log, from);
    }

    Result<> checkKeepsDeadLetters(Connection &connection,
                                   const std::string &address) const override
    {
        using enum DeadLetterRoute::Kind;
        WEIR_ASSIGN(const auto queue, queueAt(connection, address));
        if (!valueIn(queue.arguments, "x-dead-letter-exchange").isNull())
            return {};
        WEIR_ASSIGN(RabbitNode * node, RabbitNode::of(connection));
        WEIR_ASSIGN(const DeadLetterRoute route, node->deadLetterRoute(address));
        if (route.kind == Unknown || route.kind == Dropped)
            return fail(
                ErrorKind::Refused,
                "{} has no dead-letter queue, so RabbitMQ would delete what a stage rejects. "
                "If a policy gives it one, name that in the project's dead_letter_address.",
                address);
        return {};
    }

    void present(Message &message, std::int64_t place) const override
    {
        presentAsPeeked(message, place);
    }

    std::int64_t earlierDeliveries(const Message &message) const override
    {
        return std::max(Transport::earlierDeliveries(message), returnsOf(message));
    }

    Result<std::vector<Baton>> batonsOf(Connection &connection,
                                        const std::string &address) const override
    {
        return boundBatons(connection, address);
    }

    Result<> replaceBatons(Connection &connection, const std::string &address,
                           const Baton &baton) const override
    {
        return bindBaton(connection, address, baton);
    }

    encoding::Slices annotations() const override { return brokerAnnotations(); }

    std::vector<std::string> differencesOfCopy(Connection &connection,
                                               const Message &letter) const override
    {
        return differencesFor(connection, letter);
    }

    // A described value among the properties would end the AMQP session.
    Result<> checkMessage(const Message &message, std::size_t maxBytes) const override
    {
        for (encoding::Items all = message.propertyItems(); const auto entry = all.nextEntry();) {
            if (encoding::describedOf(entry->value))
                return fail(
                    ErrorKind::Refused,
                    "RabbitMQ cannot take the property '{}': it is a described value, such as "
                    "a .NET TimeSpan.",
                    oneLine(entry->name, 80));
        }
        return Transport::checkMessage(message, maxBytes);
    }

    amqp::Outcome translated(amqp::Outcome outcome) const override
    {
        using Kind = amqp::Outcome::Kind;
        for (Property &detail : outcome.details)
            detail.name = annotationFor(detail.name);
        if (outcome.kind == Kind::Rejected)
            return {.kind = Kind::Modified,
                    .details = std::move(outcome.details),
                    .undeliverable = true};
        return outcome;
    }

    Error explained(Error error) const override
    {
        return can.amqp10 ? explainedConversionFailure(std::move(error)) : error;
    }
};

class RabbitMqOverAmqp10 : public RabbitMq
{
public:
    RabbitMqOverAmqp10() : RabbitMq(true) {}

    std::string dialect() const override { return "1.0"; }
    bool recognises(const std::string &, const std::string &) const override { return false; }

    Result<std::unique_ptr<bus::Source>>
    openSource(Connection &connection, const std::string &address, bus::Source::Use use,
               const bus::Source::Handlers &handlers) const override
    {
        return use == bus::Source::Use::Consuming
                   ? openOverAmqp10(connection, address, handlers)
                   : RabbitMq::openSource(connection, address, use, handlers);
    }
};

} // namespace

const bus::Transport &transport()
{
    static const RabbitMq instance(true);
    return instance;
}

const bus::Transport &overAmqp10()
{
    static const RabbitMqOverAmqp10 instance;
    return instance;
}

const bus::Transport &version3()
{
    static const RabbitMq instance(false);
    return instance;
}

} // namespace weir::rabbitmq
