#include "core/bus/queue_queries.h"

#include "core/bus/rabbitmq/bound_batons.h"
#include "core/bus/connection.h"
#include "core/bus/dialect/address.h"
#include "core/bus/rabbitmq/words.h"
#include "core/bus/rabbitmq/rabbit_node.h"
#include "core/support/text.h"

namespace weir::bus {
namespace {

using namespace std::chrono_literals;

/// Empty on another bus.
Result<std::optional<RabbitQueue>> rabbitQueueAt(Connection &connection, const std::string &address)
{
    if (connection.kind() != dialect::BusKind::RabbitMq)
        return std::nullopt;
    WEIR_ASSIGN(RabbitNode * node, connection.rabbitNode());
    return node->queue(connection.nodeOf(address));
}

Failure somebodyElseConsumes(Connection &connection, const std::string &address)
{
    const auto batons = BoundBatons(connection, address).read();
    return fail(ErrorKind::Transient,
                "Somebody else is consuming from {}, and on this bus Weir must be the only one.{}",
                address,
                batons && !batons->empty() ? fmt::format(" The stage was last started by {}.",
                                                         oneLine(batons->back().holder, 300))
                                           : "");
}

} // namespace

Result<std::optional<dialect::Position>> headOf(Receiver &receiver)
{
    std::optional<dialect::Position> head;
    WEIR_TRY(receiver.management().browse(0, 5, [&head](const Message &message) {
        if (dialect::isActive(message))
            head = dialect::positionOf(message);
        return !head;
    }));
    return head;
}

Result<bool> isEmpty(Receiver &receiver)
{
    if (receiver.connection().capabilities().safePeek) {
        const auto head = headOf(receiver);
        if (receiver.management().answersPeeks())
            return head.map([](const auto &position) { return !position; });
        if (receiver.usesSessions())
            return !receiver.holdsAny();
    }
    WEIR_ASSIGN(const auto queue, rabbitQueueAt(receiver.connection(), receiver.address()));
    // The count leaves out what is on its way to us, and the end of a drain comes after that.
    WEIR_TRY(receiver.fetchAtHand(1));
    return !receiver.holdsAny() && (!queue || queue->ready == 0);
}

Result<> ping(Receiver &receiver)
{
    receiver.connection().flush();
    if (receiver.connection().capabilities().safePeek)
        WEIR_TRY(receiver.management().peek(INT64_MAX, 1));
    WEIR_TRY(rabbitQueueAt(receiver.connection(), receiver.address()));
    return receiver.health();
}

Result<std::optional<std::int64_t>> consumersOf(Connection &connection, const std::string &address)
{
    WEIR_ASSIGN(const auto queue, rabbitQueueAt(connection, address));
    return queue ? std::optional(queue->consumers) : std::nullopt;
}

Result<bool> mayGiveBackFreely(Connection &connection, const std::string &address)
{
    WEIR_ASSIGN(const auto queue, rabbitQueueAt(connection, address));
    if (!queue)
        return connection.capabilities().locks;
    return queue->type == "classic"
           || valueIn(queue->arguments, "x-delivery-limit").asInteger() >= spareDeliveries;
}

Result<> awaitSoleUse(Connection &connection, const std::string &address)
{
    for (const auto deadline = SteadyClock::now() + 3s;;) {
        WEIR_ASSIGN(const auto others, consumersOf(connection, address));
        if (others.value_or(0) == 0)
            return {};
        if (SteadyClock::now() > deadline)
            return somebodyElseConsumes(connection, address);
        WEIR_TRY(connection.waitFor([] { return false; }, 10ms));
    }
}

Result<> checkSoleUse(Receiver &receiver)
{
    WEIR_ASSIGN(const auto all, consumersOf(receiver.connection(), receiver.address()));
    return all.value_or(0) > 1 ? somebodyElseConsumes(receiver.connection(), receiver.address())
                               : Result<>();
}

// A policy can give a queue its dead-letter exchange too, and that does not show.
Result<> checkKeepsDeadLetters(Connection &connection, const std::string &address)
{
    WEIR_ASSIGN(const auto queue, rabbitQueueAt(connection, address));
    if (!queue || !valueIn(queue->arguments, "x-dead-letter-exchange").isNull())
        return {};
    const auto letters = rabbitQueueAt(connection, dialect::deadLetterAddress(address));
    if (!letters && letters.error().kind == ErrorKind::NotFound)
        return fail(ErrorKind::Refused,
                    "{} has no dead-letter queue, so RabbitMQ would delete what a stage rejects. "
                    "If a policy gives it one, name that in the project's dead_letter_address.",
                    address);
    WEIR_TRY(letters);
    return {};
}

Result<> checkMayHold(Connection &connection, const std::string &address)
{
    const dialect::Capabilities &can = connection.capabilities();
    if (!can.safePeek && !can.scans)
        return fail(ErrorKind::Refused,
                    "{} has no safe way to look at messages. Use the broker's own tools.",
                    can.name);
    WEIR_ASSIGN(const auto queue, rabbitQueueAt(connection, address));
    if (queue && queue->type != "classic")
        return fail(ErrorKind::Refused,
                    "{} is a {} queue. Each look would count as a delivery and could delete its "
                    "messages, so Weir looks only at classic queues.",
                    address, queue->type);
    return {};
}

Result<> scan(Connection &connection, const std::string &address,
              const std::function<bool(Message &)> &visit)
{
    WEIR_TRY(checkMayHold(connection, address));
    WEIR_TRY(awaitSoleUse(connection, address));
    WEIR_ASSIGN(const auto receiver, Receiver::open(connection, address, Receiver::Mode::Looking));
    for (bool hasMore = true; hasMore;) {
        if (receiver->parked() >= mostHeld)
            return fail(ErrorKind::TooLarge, "On this bus a scan holds the oldest {} only.",
                        counted(mostHeld, "message"));
        WEIR_ASSIGN(hasMore,
                    receiver->fetchAtHand(std::clamp<std::size_t>(receiver->parked(), 10, 1000)));
        for (Received &received : receiver->take(SIZE_MAX)) {
            dialect::rabbit::present(received.message, std::int64_t(receiver->parked()));
            receiver->park(received.lock);
            if (!visit(received.message))
                return {};
        }
    }
    WEIR_ASSIGN(const auto consumers, consumersOf(connection, address));
    if (consumers > 1)
        return fail(ErrorKind::Refused,
                    "Somebody else read {} at the same time, so this scan is not whole.", address);
    return {};
}

} // namespace weir::bus
