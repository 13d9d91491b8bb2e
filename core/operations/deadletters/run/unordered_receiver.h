#pragma once

#include "core/operations/deadletters/run/selective_receiver.h"

#include <deque>

namespace weir::deadletters {

/// Takes chosen messages out of a queue in whatever order it hands them out. That is the way
/// where they have no sequence numbers, or lie in several partitions.
class UnorderedReceiver : public SelectiveReceiver
{
public:
    UnorderedReceiver(bus::Route &route, std::span<Item *const> wanted, std::stop_token stop);

    bool isDone() const override
    {
        return m_rest ? m_rest->isDone() : m_wanted.empty() && m_ready.empty();
    }
    Result<Found> next(std::size_t most) override;

private:
    Result<> sweep(std::size_t most);
    Result<Found> accountForTheRest(std::size_t most);

    bus::Route &m_route;
    std::stop_token m_stop;
    std::multimap<dialect::Position, Item *> m_wanted; ///< By identity, which twins share.
    std::deque<Picked> m_ready;
    bool m_isExhausted = false;
    std::vector<Item *> m_leftOver;
    std::optional<OrderedReceiver> m_rest;
};

} // namespace weir::deadletters
