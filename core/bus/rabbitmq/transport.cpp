#include "core/bus/rabbitmq/transport.h"

#include "core/bus/rabbitmq/copies.h"
#include "core/bus/rabbitmq/plan.h"
#include "core/bus/rabbitmq/rabbit_node.h"
#include "core/bus/rabbitmq/words.h"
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
    RabbitMq()
        : Transport({.name = "RabbitMQ",
                     .scans = true,
                     .reasons = true,
                     .counts = true,
                     .sendsToSubscriptions = true,
                     .freesOnClose = true,
                     .drainsAtOnce = true,
                     .keepsBatons = true})
    {}

    Result<bool> recognises(const std::string &product, const std::string &version) const override
    {
        if (product == "RabbitMQ" && version.starts_with("3."))
            return fail(ErrorKind::Refused,
                        "This is RabbitMQ {}, and Weir needs version 4. With ?dialect=plain it "
                        "does what any broker allows.",
                        oneLine(version, 90));
        return product == "RabbitMQ";
    }

    // Never a bare name: RabbitMQ would quietly create a queue that is not durable.
    std::string nodeOf(const dialect::Layout &layout, const std::string &address) const override
    {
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
        WEIR_ASSIGN(const RabbitQueue queue, queueAt(connection, address));
        if (queue.type == "classic")
            return {};
        WEIR_ASSIGN(RabbitNode * node, RabbitNode::of(connection));
        WEIR_ASSIGN(const Survey *survey, node->survey(std::chrono::seconds(1)));
        const std::string name = nameAt(connection.nodeOf(address));
        if (queue.type == "quorum" && survey && survey->queues.contains(name)
            && !survey->queues.at(name).limitsDeliveries())
            return {};
        return fail(ErrorKind::Refused,
                    "{} is a {} queue. Each look would count as a delivery and could delete its "
                    "messages, so Weir looks only at classic queues, and at quorum queues whose "
                    "delivery-limit the management API shows to be -1.",
                    address, queue.type);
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
        std::int64_t count = Transport::earlierDeliveries(message);
        for (const char *name : {"x-delivery-count", "x-acquired-count"})
            count =
                std::max(count, message.annotation(name).value_or(Value()).asInteger().value_or(0));
        return count;
    }

    Result<std::vector<Baton>> batonsOf(Connection &connection,
                                        const std::string &address) const override
    {
        WEIR_ASSIGN(const auto bound, boundBatons(connection, address));
        std::vector<Baton> batons;
        batons.reserve(bound.size());
        for (const auto &entry : bound)
            batons.push_back(entry.second);
        return batons;
    }

    Result<> replaceBatons(Connection &connection, const std::string &address,
                           const Baton &baton) const override
    {
        return bindBaton(connection, address, baton);
    }

    encoding::Slices annotations() const override { return brokerAnnotations(); }

    std::optional<Message> adapted(const bus::Endpoint &endpoint,
                                   const Message &message) const override
    {
        return adaptedFor(endpoint.keyName, message);
    }

    std::vector<std::string> differencesOfCopy(const bus::Endpoint &endpoint,
                                               const Message &letter) const override
    {
        return differencesFor(endpoint.keyName, letter);
    }

    // A described value among the properties would end the AMQP session.
    Result<> checkMessage(const Message &message, std::size_t maxBytes) const override
    {
        for (const auto &[name, value] : message.properties()) {
            if (encoding::describedOf(value.encoded()))
                return fail(
                    ErrorKind::Refused,
                    "RabbitMQ cannot take the property '{}': it is a described value, such as "
                    "a .NET TimeSpan.",
                    oneLine(name, 80));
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
};

} // namespace

const bus::Transport &transport()
{
    static const RabbitMq instance;
    return instance;
}

} // namespace weir::rabbitmq
