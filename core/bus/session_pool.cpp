#include "core/bus/session_pool.h"

#include "core/bus/connection.h"
#include "core/bus/dialect/names.h"
#include "core/support/retry.h"

#include <algorithm>

namespace weir::bus {
namespace {

constexpr std::size_t messagesPerTurn = 2000;
constexpr std::size_t mostAsksAtOnce = 8;
/// All links of a transaction across entities share one AMQP session.
constexpr std::size_t linksLeftForSenders = 20;
constexpr std::chrono::seconds waitForFreeSession(50);

} // namespace

SessionPool::SessionPool(Connection &connection, std::string address, Management &management,
                         Source::Handlers handlers)
    : m_connection(connection), m_address(std::move(address)), m_management(management),
      m_handlers(std::move(handlers))
{}

void SessionPool::setLimits(std::size_t sessions, std::size_t messagesEach)
{
    m_sessions = sessions;
    m_messagesEach = messagesEach;
}

bool SessionPool::isFetching() const
{
    return std::ranges::any_of(
        m_slots, [](const Slot &slot) { return slot.link->health() && slot.link->isDraining(); });
}

void SessionPool::stopFetching()
{
    setLimits(0, 0);
    for (const Slot &slot : m_slots)
        slot.link->drain(0);
}

Result<> SessionPool::steer()
{
    std::size_t asks = 0;
    for (auto slot = m_slots.begin(); slot != m_slots.end();) {
        const ReceivingLink &link = *slot->link;
        const Result<> health = link.health();
        if (!health && (link.held > 0 || !mayPass(health.error())))
            return health;
        const bool isGranted = health && (link.sessionLease || link.isAttached());
        if (!health) { // Usually no session came free in time.
            m_busWaits = health.error().condition != noSessionNamed;
            m_nextAsk = SteadyClock::now() + Milliseconds(m_busWaits ? 100 : 2000);
        }
        m_busWaits = m_busWaits || (isGranted && !link.sessionLease);
        asks += health && !isGranted ? 1 : 0;
        slot = health && (!isGranted || feed(*slot)) ? std::next(slot) : m_slots.erase(slot);
    }
    for (; mayAsk(asks); ++asks) {
        m_slots.push_back({std::make_unique<ReceivingLink>(m_connection, m_address, m_handlers)});
        m_slots.back().link->askForSession(std::nullopt, waitForFreeSession);
    }
    return {};
}

bool SessionPool::mayAsk(std::size_t asks) const
{
    return m_slots.size() < m_sessions && asks < (m_busWaits ? mostAsksAtOnce : 1)
           && SteadyClock::now() >= m_nextAsk && m_connection.isOpen()
           && (m_slots.empty() || m_connection.via().empty()
               || m_connection.roomForLinks() > linksLeftForSenders);
}

// Credit is always drained in the end, so that a short answer shows the session to be empty.
bool SessionPool::feed(Slot &slot)
{
    ReceivingLink &link = *slot.link;
    if (!link.sessionLease)
        link.sessionLease = Lease::until(link.sessionLockEnd());
    link.sessionLease->keep(SteadyClock::now(),
                            [&] { return m_management.renewSession(link.session(), link.name()); });
    if (link.isDraining() || m_messagesEach == 0)
        return true;
    // A silence may be the bus's slowness, and held messages wait for the one that was given back.
    if (link.arrived > slot.arrivedBefore || link.held == 0)
        link.owed -= std::min(link.owed, std::exchange(slot.repaid, 0));

    const bool isOver = link.arrived < slot.expected || link.arrived >= messagesPerTurn;
    const std::size_t room = m_messagesEach - std::min(link.held, m_messagesEach);
    const std::size_t wanted =
        std::max(link.owed, !isOver && 2 * room >= m_messagesEach ? room : 0);
    if (wanted == 0)
        return link.held > 0;
    if (m_connection.maySpend()) {
        const std::size_t credit = std::min(wanted, m_connection.budget().burst());
        slot.repaid = std::min(link.owed, credit);
        slot.arrivedBefore = link.arrived;
        slot.expected = link.arrived + credit;
        link.drain(credit);
    }
    return true;
}

} // namespace weir::bus
