#pragma once

#include "core/bus/lease.h"
#include "core/bus/receiving_link.h"

#include <list>

namespace weir::bus {

/// Accepts an entity's message sessions, several at a time. It lets each go once it is empty or
/// has had its turn, and none of its messages is held.
class SessionPool
{
public:
    SessionPool(Connection &connection, std::string address, Management &management,
                Source::Handlers handlers);

    /// Until this is called, one session is accepted and no message is asked for.
    void setLimits(std::size_t sessions, std::size_t messagesEach);
    void stopFetching();
    bool isFetching() const;
    /// Does what is due, without waiting. It fails if the bus has refused sessions for good.
    Result<> steer();

private:
    struct Slot
    {
        std::unique_ptr<ReceivingLink> link;
        std::size_t expected = 0;      ///< The link's count of arrivals if its credit is all used.
        std::size_t arrivedBefore = 0; ///< The same count when that credit was granted.
        std::size_t repaid = 0;        ///< How much of that credit was owed.
    };

    /// Gives whether the slot is still needed.
    bool feed(Slot &slot);
    bool mayAsk(std::size_t asks) const;

    Connection &m_connection;
    std::string m_address;
    Management &m_management;
    Source::Handlers m_handlers;
    std::list<Slot> m_slots;
    std::size_t m_sessions = 1;
    std::size_t m_messagesEach = 0;
    SteadyClock::time_point m_nextAsk;
    bool m_busWaits = true; ///< For a session to come free, rather than answer that there is none.
};

} // namespace weir::bus
