#include "core/bus/rabbitmq/transport.h"

#include "core/bus/rabbitmq/plan.h"
#include "core/bus/rabbitmq/rabbit_node.h"
#include "core/bus/rabbitmq/words.h"
#include "core/support/text.h"

namespace weir::rabbitmq {
namespace {

using bus::Connection;

Result<RabbitQueue> queueAt(Connection &connection, const std::string &address)
{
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
        if (layout.addresses.contains(parsed.text()) || (isMain && address.starts_with('/')))
            return Transport::nodeOf(layout, address);
        const dialect::EntitySettings *declared = layout.entity(parsed.entity);
        if (isMain && declared && declared->kind == dialect::EntityKind::Topic)
            return exchangeNode(parsed.entity);
        return queueNode(parsed.subQueue == dialect::SubQueue::DeadLetters ? parsed.entity + ".dlq"
                                                                           : parsed.text());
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
        if (queue.type != "classic")
            return fail(
                ErrorKind::Refused,
                "{} is a {} queue. Each look would count as a delivery and could delete its "
                "messages, so Weir looks only at classic queues.",
                address, queue.type);
        return {};
    }

    // A policy can give a queue its dead-letter exchange too, and that does not show.
    Result<> checkKeepsDeadLetters(Connection &connection,
                                   const std::string &address) const override
    {
        WEIR_ASSIGN(const auto queue, queueAt(connection, address));
        if (!valueIn(queue.arguments, "x-dead-letter-exchange").isNull())
            return {};
        const auto letters = queueAt(connection, dialect::deadLetterAddress(address));
        if (!letters && letters.error().kind == ErrorKind::NotFound)
            return fail(
                ErrorKind::Refused,
                "{} has no dead-letter queue, so RabbitMQ would delete what a stage rejects. "
                "If a policy gives it one, name that in the project's dead_letter_address.",
                address);
        WEIR_TRY(letters);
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
