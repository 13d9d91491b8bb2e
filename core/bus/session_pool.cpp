#include "core/bus/session_pool.h"

#include "core/bus/backoff.h"
#include "core/bus/connection.h"
#include "core/dialect/names.h"

#include <algorithm>

namespace weir::bus {
namespace {

constexpr std::size_t messagesPerTurn = 2000;
constexpr std::size_t mostAsksAtOnce = 8;
constexpr std::chrono::seconds waitForFreeSession(50);

} // namespace

SessionPool::SessionPool(Connection &connection, std::string address, Management &management,
                         Inlet::Handlers handlers)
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
        m_slots, [](const Slot &slot) { return slot.inlet->health() && slot.inlet->isDraining(); });
}

Result<> SessionPool::steer()
{
    std::size_t asks = 0;
    for (auto slot = m_slots.begin(); slot != m_slots.end();) {
        const Inlet &inlet = *slot->inlet;
        const Result<> health = inlet.health();
        if (!health && (inlet.held > 0 || !mayPass(health.error())))
            return health;
        if (!health) // Usually no session came free in time.
            m_nextAsk = SteadyClock::now() + Milliseconds(100);
        asks += health && !inlet.isAttached() ? 1 : 0;
        slot =
            health && (!inlet.isAttached() || feed(*slot)) ? std::next(slot) : m_slots.erase(slot);
    }
    for (; m_slots.size() < m_sessions && asks < mostAsksAtOnce && SteadyClock::now() >= m_nextAsk
           && m_connection.isOpen();
         ++asks) {
        m_slots.push_back({std::make_unique<Inlet>(m_connection, m_address, m_handlers)});
        m_slots.back().inlet->askForSession(std::nullopt, waitForFreeSession);
    }
    return {};
}

// Credit is always drained, so that a short answer shows the session to be empty.
bool SessionPool::feed(Slot &slot)
{
    Inlet &inlet = *slot.inlet;
    if (!slot.lease)
        slot.lease = Lease::until(inlet.sessionLockEnd());
    slot.lease->keep(SteadyClock::now(),
                     [&] { return m_management.renewSession(inlet.session(), inlet.name()); });
    if (inlet.isDraining() || m_messagesEach == 0)
        return true;

    const bool isOver = inlet.arrived < slot.expected || inlet.arrived >= messagesPerTurn;
    const std::size_t room = m_messagesEach - std::min(inlet.held, m_messagesEach);
    const std::size_t wanted =
        std::max(inlet.owed, !isOver && 2 * room >= m_messagesEach ? room : 0);
    if (wanted == 0)
        return inlet.held > 0;
    if (m_connection.maySpend()) {
        const std::size_t credit = std::min(wanted, m_connection.budget().burst());
        inlet.owed -= std::min(inlet.owed, credit);
        slot.expected = inlet.arrived + credit;
        inlet.drain(credit);
    }
    return true;
}

} // namespace weir::bus
