#include "core/engine/consumer/key_lanes.h"

#include <algorithm>

namespace weir::consumer {

KeyLanes::Absent KeyLanes::Absent::of(const Delivery &delivery)
{
    return {*delivery.lane(), delivery.position, delivery.attempt,
            dialect::expiryOf(delivery.message)};
}

bool KeyLanes::add(DeliveryPointer delivery)
{
    if (!delivery->lane()) {
        m_ready.push_back(std::move(delivery));
        return false;
    }
    const std::int64_t sequence = delivery->position.sequence;
    const bool wasAbsent = m_absent.contains(sequence);
    const dedupe::Key lane = *delivery->lane();
    enqueue(m_lanes[lane], std::move(delivery));
    stopExpecting(sequence);
    promote(m_lanes.find(lane));
    return wasAbsent;
}

// One that has come again already is not absent.
void KeyLanes::expect(const Absent &message)
{
    Lane &lane = m_lanes[message.lane];
    if (!lane.waiting.contains(message.position)
        && m_absent.try_emplace(message.position.sequence, message).second)
        lane.absent.insert(message.position);
}

void KeyLanes::stopExpecting(std::int64_t sequence)
{
    const auto absent = m_absent.extract(sequence);
    if (!absent)
        return;
    const auto entry = m_lanes.find(absent.mapped().lane);
    entry->second.absent.erase(absent.mapped().position);
    promote(entry);
}

void KeyLanes::stopExpectingAny()
{
    while (!m_absent.empty())
        stopExpecting(m_absent.begin()->first);
}

void KeyLanes::finish(const Delivery &delivery, bool comesBack)
{
    if (!delivery.lane())
        return;
    if (comesBack)
        expect(Absent::of(delivery));
    const auto entry = m_lanes.find(*delivery.lane());
    --entry->second.running;
    promote(entry);
}

DeliveryPointer KeyLanes::letNextPass(const Delivery &delivery)
{
    Lane *lane = delivery.lane() ? &m_lanes.at(*delivery.lane()) : nullptr;
    return lane && lane->hasNextInHand() ? pass(*lane) : nullptr;
}

void KeyLanes::putBack(DeliveryPointer delivery)
{
    Lane &lane = m_lanes.at(*delivery->lane());
    --lane.running;
    enqueue(lane, std::move(delivery));
}

bool KeyLanes::isAnyBlocked() const
{
    return !m_absent.empty() && std::ranges::any_of(m_lanes, [](const auto &entry) {
        return entry.second.running == 0;
    });
}

std::size_t KeyLanes::waitingBehind(const Delivery &delivery) const
{
    return delivery.lane() ? m_lanes.at(*delivery.lane()).waiting.size() : 0;
}

void KeyLanes::enqueue(Lane &lane, DeliveryPointer delivery)
{
    ++m_waiting;
    const dialect::Position position = delivery->position;
    lane.waiting.emplace(position, std::move(delivery));
}

DeliveryPointer KeyLanes::pass(Lane &lane)
{
    ++lane.running;
    --m_waiting;
    m_ready.push_back(std::move(lane.waiting.extract(lane.waiting.begin()).mapped()));
    return m_ready.back();
}

void KeyLanes::promote(Lanes::iterator entry)
{
    Lane &lane = entry->second;
    if (lane.running == 0 && lane.hasNextInHand())
        pass(lane);
    else if (lane.running == 0 && lane.absent.empty())
        m_lanes.erase(entry);
}

} // namespace weir::consumer
