#pragma once

#include "core/engine/consumer/key_lanes.h"

namespace weir::consumer {

/// Keeps the lanes' absent messages in line with the queue, by peeking. Owned by the consumer's
/// thread, for the life of one connection. Each call may block.
///
/// After a cut or a kill the bus keeps the old connection's messages locked for minutes, and hands
/// out newer ones. Those show as gaps in the sequence numbers.
class Absentees
{
public:
    Absentees(bus::Receiver &receiver, KeyLanes &lanes, int maxAttempts);

    /// Call it before the deliveries go into the lanes.
    Result<> findBefore(const Deliveries &arrived);
    /// Now and then it looks whether some have gone: to another process, or among the dead letters.
    Result<> dropGone();

private:
    Result<> unlessUnanswered(const Result<> &looked) const;
    Result<std::int64_t> dropGoneFrom(std::int64_t sequence);

    bus::Receiver &m_receiver;
    KeyLanes &m_lanes;
    int m_maxAttempts;
    SteadyClock::time_point m_findsUntil;
    std::map<std::int64_t, std::int64_t> m_nextOfPartition;
    SteadyClock::time_point m_nextLook;
    std::int64_t m_lookedAt = 0;
};

} // namespace weir::consumer
