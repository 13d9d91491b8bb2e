#include "core/bus/receiving_link.h"

#include "core/bus/amqp/driver.h"
#include "core/bus/amqp/transfer.h"
#include "core/bus/connection.h"
#include "core/bus/dialect/broker_fields.h"
#include "core/bus/dialect/names.h"

#include <proton/engine.h>

#include <bit>

namespace weir::bus {
namespace {

using namespace std::chrono_literals;

/// A bus may have to load its messages before it can send the first.
constexpr Milliseconds timeToBegin = 500ms;

/// Between two messages, it shows that no more are at hand.
Milliseconds silenceOn(const Connection &connection)
{
    return std::clamp<Milliseconds>(connection.handshakeTime(), 10ms, 1s);
}

pn_delivery_t *protonsOwn(Delivery delivery)
{
    return std::bit_cast<pn_delivery_t *>(delivery);
}

} // namespace

Result<std::unique_ptr<ReceivingLink>>
ReceivingLink::open(Connection &connection, const std::string &address, Handlers handlers)
{
    auto link = std::make_unique<ReceivingLink>(connection, address, std::move(handlers));
    WEIR_TRY(link->attach());
    return link;
}

ReceivingLink::ReceivingLink(Connection &connection, const std::string &address, Handlers handlers)
    : Link(connection, Direction::Receiving, address), m_handlers(std::move(handlers))
{
    pn_link_set_snd_settle_mode(link(), PN_SND_UNSETTLED);
    pn_link_set_rcv_settle_mode(link(),
                                connection.capabilities().locks ? PN_RCV_SECOND : PN_RCV_FIRST);
    m_silence.setSingleShot(true);
    m_silence.callOnTimeout([this] { drain(0); });
}

ReceivingLink::~ReceivingLink()
{
    driver().parked().forget(this);
}

void ReceivingLink::askForSession(const std::optional<std::string> &id, Milliseconds timeout)
{
    m_isForSession = true;
    m_namesSession = id.has_value();
    amqp::setEntry(pn_terminus_filter(pn_link_source(link())), dialect::sessionFilter,
                   id ? Value::text(*id) : Value());
    amqp::setEntry(pn_link_properties(link()), dialect::sessionWait,
                   Value::uint32(std::uint32_t(timeout.count())));
    pn_link_open(link());
}

bool ReceivingLink::isAttached() const
{
    return Link::isAttached()
           && (!m_isForSession
               || !amqp::entryOf(pn_terminus_filter(pn_link_remote_source(link())),
                                 dialect::sessionFilter)
                       .value_or(Value())
                       .isNull());
}

void ReceivingLink::keepHouse()
{
    if (Link::isAttached() && !isAttached())
        failWith({m_namesSession ? ErrorKind::Refused : ErrorKind::Transient,
                  "The bus gave no session.", noSessionNamed});
}

std::string ReceivingLink::session() const
{
    return amqp::entryOf(pn_terminus_filter(pn_link_remote_source(link())), dialect::sessionFilter)
        .value_or(Value())
        .toText();
}

std::optional<Timestamp> ReceivingLink::sessionLockEnd() const
{
    const auto ticks = amqp::entryOf(pn_link_remote_properties(link()), dialect::sessionLockEnd)
                           .value_or(Value())
                           .asInteger();
    return ticks ? std::optional(dialect::fromTicks(*ticks)) : std::nullopt;
}

std::size_t ReceivingLink::credit() const
{
    return std::size_t(std::max(pn_link_credit(link()), 0));
}

void ReceivingLink::grant(std::size_t more)
{
    m_silence.stop();
    if (health())
        pn_link_flow(link(), int(more));
}

void ReceivingLink::drain(std::size_t more)
{
    if (more > 0 && !connection().capabilities().drainsAtOnce) {
        grant(more);
        return m_silence.start(timeToBegin + silenceOn(connection()));
    }
    m_silence.stop();
    if (health() && credit() + more > 0)
        pn_link_drain(link(), int(more));
}

void ReceivingLink::revoke()
{
    m_hasRevoked = true;
    if (health() && pn_link_credit(link()) != 0) // Below zero, Proton would send it as unsigned.
        pn_link_flow(link(), -pn_link_credit(link()));
}

// Proton's own answer turns at the first frame of the last message, before that has arrived.
bool ReceivingLink::isDraining() const
{
    return (m_silence.isActive() || pn_link_get_drain(link())) && credit() > 0;
}

Result<bool> ReceivingLink::fetchAtHand(std::size_t most)
{
    const std::size_t expected = arrived + std::max(most, credit());
    m_hasRevoked = false;
    drain(expected - arrived - credit());
    WEIR_TRY(connection().waitUntil([this] { return !health() || !isDraining(); }));
    WEIR_TRY(health());
    return arrived >= expected || m_hasRevoked;
}

bool ReceivingLink::isTakenBack(Delivery delivery) const
{
    return pn_delivery_settled(protonsOwn(delivery));
}

std::string ReceivingLink::tagOf(Delivery delivery) const
{
    return std::string(amqp::tagOf(protonsOwn(delivery)));
}

void ReceivingLink::settle(Delivery delivery, const amqp::Outcome &outcome)
{
    amqp::setOutcome(protonsOwn(delivery), outcome);
}

void ReceivingLink::forget(Delivery delivery)
{
    pn_delivery_settle(protonsOwn(delivery));
}

void ReceivingLink::park(Delivery delivery)
{
    if (health())
        driver().park(protonsOwn(delivery),
                      connection().capabilities().freesOnClose ? nullptr : this);
}

void ReceivingLink::releaseParked()
{
    driver().releaseParked(this, !connection().capabilities().locks);
}

bool ReceivingLink::hasParked() const
{
    return driver().parked().hasAny(this);
}

void ReceivingLink::handle(pn_delivery_t *delivery)
{
    if (m_silence.isActive() && pn_delivery_readable(delivery))
        m_silence.start(silenceOn(connection()));
    if (!m_handlers.arrival)
        return;
    amqp::ParkedDeliveries::label(delivery, driver().frameInHand());
    const auto token = std::bit_cast<Delivery>(delivery);
    if (!amqp::hasArrived(delivery)) {
        m_handlers.answer(token, amqp::remoteOutcome(delivery), pn_delivery_settled(delivery));
    } else if (pn_delivery_aborted(delivery)) {
        pn_delivery_settle(delivery);
    } else {
        const std::string bytes = amqp::takeBytes(delivery);
        ++arrived;
        m_handlers.arrival(*this, token, Message::parse(bytes), bytes.size());
    }
    if (pn_link_credit(link()) < 0)
        revoke();
}

void ReceivingLink::abort(const Error &reason)
{
    if (m_handlers.failure)
        m_handlers.failure(*this, reason);
}

} // namespace weir::bus
