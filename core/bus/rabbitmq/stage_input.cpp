#include "core/bus/rabbitmq/stage_input.h"

#include "core/bus/queue_queries.h"
#include "core/bus/rabbitmq/amqp091/content.h"
#include "core/bus/rabbitmq/plan.h"
#include "core/bus/rabbitmq/rabbit_node.h"
#include "core/bus/rabbitmq/sources.h"
#include "core/bus/rabbitmq/words.h"
#include "core/bus/receiving_link.h"
#include "core/bus/route.h"
#include "core/support/text.h"

namespace weir::rabbitmq {
namespace {

using bus::Connection, bus::Delivery, bus::Source;

/// What this program has found out about a stage's input.
class InputFindings
{
public:
    enum Fact {
        NeedsAmqp091,
        NeedsAmqp10,
        IsWorn, ///< Its first message has used up many of its spare deliveries.
        IsChangedOver,
    };

    InputFindings(const Connection &connection, const std::string &address)
        : m_all(connection.options().findings), m_node(connection.nodeOf(address))
    {}

    bool has(Fact fact) const
    {
        return m_all->update([&](const auto &all) { return all.contains(keyOf(fact)); });
    }

    void set(Fact fact, bool holds = true) const
    {
        m_all->update([&](auto &all) {
            if (holds)
                all.insert(keyOf(fact));
            else
                all.erase(keyOf(fact));
        });
    }

private:
    std::string keyOf(Fact fact) const { return fmt::format("{} {}", int(fact), m_node); }

    std::shared_ptr<Guarded<std::set<std::string>>> m_all;
    std::string m_node;
};

/// Weir's own messages and properties mean the same in both protocols.
bool losesOverAmqp091(const Message &message)
{
    if (!amqp091::hasPartOnlyOfAmqp10(message) || message.property("WeirControl"))
        return false;
    Message publishers = message;
    for (const Property &property : message.properties()) {
        if (property.name.starts_with("Weir"))
            publishers.removeProperties({property.name});
    }
    return amqp091::hasPartOnlyOfAmqp10(publishers);
}

Source::Handlers notingConversions(const InputFindings &findings, Source::Handlers handlers)
{
    handlers.failure = [findings, next = handlers.failure](Source &source, const Error &error) {
        if (isChangeOfProtocol(error))
            findings.set(InputFindings::NeedsAmqp091);
        next(source, error);
    };
    return handlers;
}

/// Each start that read the input only to stop again would cost its messages a delivery. So a
/// binding that no message takes tells every engine, until the queue is empty.
Result<bool> isBarred(Connection &connection, const std::string &address, const char *mark,
                      bool hasCause)
{
    WEIR_ASSIGN(RabbitNode * node, RabbitNode::of(connection));
    const RabbitNode::Binding binding{"amq.direct", connection.nodeOf(address), mark};
    const auto marks = node->bindings(binding).value_or(std::vector<RabbitNode::Binding>());
    if (marks.empty() && !hasCause)
        return false;
    WEIR_ASSIGN(const RabbitQueue queue, node->queue(binding.target));
    if (queue.ready > 0 || queue.consumers > 0) { // A consumer may hold them.
        if (marks.empty())
            std::ignore = node->bind(binding);
        return true;
    }
    for (const RabbitNode::Binding &found : marks)
        std::ignore = node->unbind(found);
    const InputFindings findings(connection, address);
    findings.set(InputFindings::NeedsAmqp091, false);
    findings.set(InputFindings::IsChangedOver, false);
    return false;
}

/// Whether one of the oldest messages needs AMQP 1.0. The end of its own connection gives them
/// back in their order, and they are few enough for `Receiver::recoverOrder`.
Result<bool> findsNeedOfAmqp10(const Connection &parent, const std::string &address)
{
    constexpr std::size_t mostMessages = 1000;
    constexpr std::size_t mostBytes = 32 << 20;
    bool isFound = false;
    std::size_t bytes = 0;
    const auto judge = [&](Source &, Delivery, const Result<Message> &message, std::size_t size) {
        isFound = isFound || (message && losesOverAmqp091(*message));
        bytes += size;
    };
    WEIR_ASSIGN(const auto connection, Connection::open(parent.endpoint(), parent.options()));
    WEIR_ASSIGN(const auto link,
                bus::ReceivingLink::open(*connection, address, {judge, [](auto...) {}}));
    Result<bool> hasMore = true;
    // In small steps at first, as a decimal header takes the rest of its step with it.
    while (hasMore.value_or(false) && !isFound && link->arrived < mostMessages && bytes < mostBytes)
        hasMore = link->fetchAtHand(std::min(link->arrived / 2 + 1, mostMessages - link->arrived));
    connection->close();
    if (!hasMore && !isFound && !isChangeOfProtocol(hasMore.error()))
        return hasMore;
    return isFound;
}

/// A look costs what waits a delivery, so only a queue that has plenty gets one.
Result<> lookAhead(Connection &connection, const std::string &address,
                   const InputFindings &findings)
{
    WEIR_ASSIGN(RabbitNode * node, RabbitNode::of(connection));
    WEIR_ASSIGN(const RabbitQueue queue, node->queue(connection.nodeOf(address)));
    const std::int64_t limit = valueIn(queue.arguments, "x-delivery-limit").asInteger().value_or(0);
    const bool hasSpare = limit >= spareDeliveries && !findings.has(InputFindings::IsWorn);
    if (queue.isAutoDelete || !(queue.type == "classic" || limit < 0 || hasSpare))
        return {};
    // What an earlier connection held must be back first, and later what the look has held.
    const bool isAlone = bus::awaitSoleUse(connection, address).has_value();
    WEIR_ASSIGN(const bool isFound, findsNeedOfAmqp10(connection, address));
    if (isFound)
        findings.set(InputFindings::NeedsAmqp10);
    return isAlone ? bus::awaitSoleUse(connection, address) : Result<>();
}

Result<std::unique_ptr<Source>> openWatchfulLink(Connection &connection, const std::string &address,
                                                 Source::Handlers handlers)
{
    const InputFindings findings(connection, address);
    handlers.arrival = [&connection, findings, next = handlers.arrival,
                        isNoted = false](Source &source, Delivery delivery, Result<Message> message,
                                         std::size_t bytes) mutable {
        if (message && amqp091::mayBeConverted(*message)) {
            if (returnsOf(*message) > spareDeliveries / 2)
                findings.set(InputFindings::IsWorn);
            return connection.failWith(changeOfProtocol());
        }
        if (message && !isNoted && losesOverAmqp091(*message)) {
            isNoted = true;
            findings.set(InputFindings::NeedsAmqp10);
        }
        next(source, delivery, std::move(message), bytes);
    };
    return bus::ReceivingLink::open(connection, address, notingConversions(findings, handlers));
}

} // namespace

Result<std::unique_ptr<Source>> openForConsuming(Connection &connection, const std::string &address,
                                                 const Source::Handlers &handlers)
{
    using enum InputFindings::Fact;
    constexpr const char *mark = "weir.mixed";
    if (!connection.capabilities().amqp10)
        return openConsumer(connection, address, Source::Use::Consuming, handlers);
    const InputFindings findings(connection, address);
    if (findings.has(NeedsAmqp091) && !findings.has(NeedsAmqp10) && !findings.has(IsChangedOver)) {
        if (const Result<> looked = lookAhead(connection, address, findings); !looked) {
            findings.set(NeedsAmqp091, false); // The next look needs a fresh count of deliveries.
            return Failure(looked.error());
        }
    }
    WEIR_ASSIGN(const bool isMixed,
                isBarred(connection, address, mark,
                         findings.has(NeedsAmqp091) && findings.has(NeedsAmqp10)));
    if (isMixed)
        return Failure(Error{
            ErrorKind::Refused,
            fmt::format("{} gets messages that need AMQP 1.0, and others that may need AMQP 0-9-1. "
                        "Either protocol could lose parts, so Weir takes no more. Give each kind "
                        "of publisher its own queue, and empty this one or remove its binding {}. "
                        "Or accept a loss in the URL: ?dialect=1.0 drops 0-9-1 headers that are "
                        "tables or arrays, and ?dialect=0-9-1 drops what only 1.0 has, such as a "
                        "subject.",
                        oneLine(address, 100), mark),
            bus::needsConsent});
    if (!findings.has(NeedsAmqp091))
        return openWatchfulLink(connection, address, handlers);
    findings.set(IsChangedOver);
    return openConsumer(connection, address, Source::Use::Consuming, handlers);
}

Result<std::unique_ptr<Source>> openOverAmqp10(Connection &connection, const std::string &address,
                                               const Source::Handlers &handlers)
{
    constexpr const char *mark = "weir.decimal";
    const InputFindings findings(connection, address);
    WEIR_ASSIGN(const bool hasDecimal,
                isBarred(connection, address, mark, findings.has(InputFindings::NeedsAmqp091)));
    if (hasDecimal)
        return Failure(Error{
            ErrorKind::Refused,
            fmt::format("{} has a message with a decimal header, which cannot be read with "
                        "?dialect=1.0. Leave that out of the URL. Or take the message out with its "
                        "own application, remove the queue's binding {} and start Weir again.",
                        oneLine(address, 100), mark),
            bus::needsConsent});
    return bus::ReceivingLink::open(connection, address, notingConversions(findings, handlers));
}

std::string caveatOnProtocol(const Connection &connection, const std::string &address)
{
    if (!InputFindings(connection, address).has(InputFindings::IsChangedOver))
        return {};
    return fmt::format(
        "{} is read over AMQP 0-9-1, to keep the messages exact that were published that way. One "
        "from an AMQP 1.0 publisher would lose what only that has, such as its subject, and Weir "
        "could not tell. Give such publishers their own queue. If there are none, add "
        "?dialect=0-9-1 to the URL, which ends this warning.",
        oneLine(address, 100));
}

} // namespace weir::rabbitmq
