#pragma once

#include "core/engine/consumer/delivery.h"

#include <map>
#include <set>
#include <unordered_map>

namespace weir::consumer {

/// Lets each key's messages through one at a time, the oldest first. Others pass at once.
///
/// A key also waits for its messages that are *absent*: still in the queue, but not in hand.
class KeyLanes
{
public:
    struct Absent
    {
        dedupe::Key lane;
        dialect::Position position;
        int attempt = 1;
        std::optional<Timestamp> expiry;

        static Absent of(const Delivery &delivery);
    };

    /// Gives whether it was absent.
    bool add(DeliveryPointer delivery);
    void expect(const Absent &message);
    /// It has left the queue.
    void stopExpecting(std::int64_t sequence);
    void stopExpectingAny();
    /// The delivery has left for good, or `comesBack` as a redelivery.
    void finish(const Delivery &delivery, bool comesBack);

    /// Lets the delivery behind this one through too, and gives it. Null if there is none.
    DeliveryPointer letNextPass(const Delivery &delivery);
    /// Undoes that.
    void putBack(DeliveryPointer delivery);

    bool hasReady() const { return !m_ready.empty(); }
    Deliveries takeReady() { return std::exchange(m_ready, {}); }

    /// By sequence number.
    const std::map<std::int64_t, Absent> &absent() const { return m_absent; }
    /// Whether any key can do nothing until an absent message comes.
    bool isAnyBlocked() const;
    std::size_t waiting() const { return m_waiting; }
    std::size_t waitingBehind(const Delivery &delivery) const;

private:
    struct Lane
    {
        std::multimap<dialect::Position, DeliveryPointer> waiting;
        std::set<dialect::Position> absent;
        int running = 0;

        bool hasNextInHand() const
        {
            return !waiting.empty() && (absent.empty() || waiting.begin()->first < *absent.begin());
        }
    };
    using Lanes = std::unordered_map<dedupe::Key, Lane, dedupe::KeyHash>;

    void enqueue(Lane &lane, DeliveryPointer delivery);
    DeliveryPointer pass(Lane &lane);
    void promote(Lanes::iterator entry);

    Lanes m_lanes;
    Deliveries m_ready;
    std::map<std::int64_t, Absent> m_absent;
    std::size_t m_waiting = 0;
};

} // namespace weir::consumer
