#pragma once

#include "core/engine/consumer/handler_pool.h"
#include "core/engine/consumer/key_lanes.h"
#include "core/engine/consumer/stage/consumer_counters.h"

#include <list>

namespace weir::engine {

/// Stands before and behind a consumer's handlers. It tells a bad message from a backend that is
/// down, and while one is down lets only probes through. Owned by the consumer's thread.
class Triage
{
public:
    using DeliveryPointer = consumer::DeliveryPointer;

    struct Parts
    {
        consumer::HandlerPool &pool;
        consumer::KeyLanes &lanes;
        ConsumerCounters &counters;
        consumer::Deliveries &judged; ///< It adds those whose verdict stands.
        int maxAttempts;
    };

    explicit Triage(const Parts &parts) : m_parts(parts) {}

    /// Its turn has come.
    void add(DeliveryPointer delivery) { m_ready.push_back(std::move(delivery)); }
    /// Gives the handlers what they may have, and takes back what they may not.
    void dispatch(bool takesMessages);
    void judge(DeliveryPointer delivery, ConsumerCounters::Source source, bool isOutage = false);
    /// About those that failed on their last attempt. `inHand` is all that the consumer holds.
    void decide(std::size_t inHand);
    /// From now on it sends no probe, and blames no message for want of others.
    void yield() { m_isYielding = true; }

    bool hasReady() const { return !m_ready.empty(); }
    /// How many it holds that have failed.
    std::size_t failed() const { return m_probed.size() + m_undecided.size(); }
    const std::deque<DeliveryPointer> &probed() const { return m_probed; }

private:
    using Time = SteadyClock::time_point;

    /// It failed on its last attempt, and it is not known yet whether it or the backend is at
    /// fault.
    struct Undecided
    {
        DeliveryPointer delivery;
        ConsumerCounters::Source source;
        Time since;
        DeliveryPointer witness; ///< The next of its key, which was let past to show that.
        bool hasAsked = false;
    };

    bool decide(Undecided &open, std::size_t inHand);
    void keepAsProbe(DeliveryPointer delivery);

    Parts m_parts;
    bool m_isYielding = false;
    std::deque<DeliveryPointer> m_ready;  ///< Held back from the handlers, while paused.
    std::deque<DeliveryPointer> m_probed; ///< They failed while paused, and have lost no delivery.
    std::list<Undecided> m_undecided;
    int m_probes = 0;
    Time m_nextProbe;
};

} // namespace weir::engine
