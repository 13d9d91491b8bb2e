#include "core/bus/queue_queries.h"

#include "core/support/retry.h"
#include "core/support/text.h"

namespace weir::bus {
namespace {

using namespace std::chrono_literals;

auto stateOf(Connection &connection, const std::string &address)
{
    return connection.transport().stateOf(connection, address);
}

Failure somebodyElseConsumes(Connection &connection, const std::string &address)
{
    const auto batons = connection.transport().batonsOf(connection, address);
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
    WEIR_ASSIGN(const auto queue, stateOf(receiver.connection(), receiver.address()));
    // The count leaves out what is on its way to us, and the end of a drain comes after that.
    WEIR_TRY(receiver.fetchAtHand(1));
    return !receiver.holdsAny() && (!queue || queue->ready == 0);
}

Result<> ping(Receiver &receiver)
{
    receiver.connection().flush();
    if (!receiver.usesSessions())
        WEIR_TRY(receiver.source().awaitSettlements());
    if (receiver.connection().capabilities().safePeek)
        WEIR_TRY(receiver.management().peek(INT64_MAX, 1));
    WEIR_TRY(stateOf(receiver.connection(), receiver.address()));
    return receiver.health();
}

Result<std::optional<std::int64_t>> consumersOf(Connection &connection, const std::string &address)
{
    WEIR_ASSIGN(const auto queue, stateOf(connection, address));
    return queue ? std::optional(queue->consumers) : std::nullopt;
}

Result<bool> hasRivals(Receiver &receiver)
{
    if (receiver.usesSessions())
        return false;
    WEIR_TRY(receiver.source().awaitSettlements());
    const std::int64_t own = receiver.source().consumers();
    WEIR_ASSIGN(const auto all, consumersOf(receiver.connection(), receiver.address()));
    return all > own;
}

Result<bool> mayGiveBackFreely(Connection &connection, const std::string &address)
{
    WEIR_ASSIGN(const auto queue, stateOf(connection, address));
    return queue ? queue->hasSpareDeliveries : connection.capabilities().locks;
}

Result<> awaitSoleUse(Connection &connection, const std::string &address)
{
    const auto deadline = SteadyClock::now() + 3s;
    for (int attempt = 1;; ++attempt) {
        WEIR_ASSIGN(const auto others, consumersOf(connection, address));
        if (others.value_or(0) == 0)
            return {};
        if (SteadyClock::now() > deadline)
            return somebodyElseConsumes(connection, address);
        WEIR_TRY(connection.waitFor([] { return false; }, retryDelay(attempt, 10ms, 200ms)));
    }
}

Result<> checkSoleUse(Receiver &receiver)
{
    WEIR_ASSIGN(const bool isShared, hasRivals(receiver));
    return isShared ? somebodyElseConsumes(receiver.connection(), receiver.address()) : Result<>();
}

Result<> scan(Connection &connection, const std::string &address,
              const std::function<bool(Message &)> &visit)
{
    WEIR_TRY(connection.transport().checkMayHold(connection, address));
    WEIR_TRY(awaitSoleUse(connection, address));
    WEIR_ASSIGN(const auto receiver, Receiver::open(connection, address, Receiver::Mode::Looking));
    for (bool hasMore = true; hasMore;) {
        if (receiver->parked() >= mostHeld)
            return fail(ErrorKind::TooLarge, "On this bus a scan holds the oldest {} only.",
                        counted(mostHeld, "message"));
        // Each fetch costs a round trip, but a look that ends early should have held few in vain.
        const std::size_t held = receiver->parked();
        const std::size_t wanted = std::max(std::clamp<std::size_t>(held, 10, 1000), held / 10);
        WEIR_ASSIGN(hasMore, receiver->fetchAtHand(std::min(wanted, mostHeld - held)));
        for (Received &received : receiver->take(SIZE_MAX)) {
            connection.transport().present(received.message, std::int64_t(receiver->parked()));
            receiver->park(received.lock);
            if (!visit(received.message))
                return {};
        }
    }
    WEIR_ASSIGN(const bool isShared, hasRivals(*receiver));
    if (isShared)
        return fail(ErrorKind::Refused,
                    "Somebody else read {} at the same time, so this scan is not whole.", address);
    return {};
}

} // namespace weir::bus
