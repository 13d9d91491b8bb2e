#pragma once

#include "core/operations/deadletters/run/selective_receiver.h"

#include <deque>

namespace weir::deadletters {

/// Takes chosen messages out of a queue in whatever order it hands them out. That is the way
/// where they have no sequence numbers, or lie in several partitions.
class UnorderedReceiver : public SelectiveReceiver
{
public:
    /// It rearranges `wanted`.
    UnorderedReceiver(bus::Route &route, std::span<Wanted> wanted, std::stop_token stop);

    bool isDone() const override
    {
        return m_rest ? m_rest->isDone() : m_unfound == 0 && m_ready.empty();
    }
    Result<bool> gather(std::size_t most, std::size_t underWay) override;
    Result<Found> next(std::size_t most, std::size_t underWay) override;

private:
    void sortArrivals();
    Result<> sweep(std::size_t most);
    Result<Found> accountForTheRest(std::size_t most, std::size_t underWay);

    bus::Route &m_route;
    std::stop_token m_stop;
    std::span<Wanted> m_wanted; ///< By identity, which twins share.
    std::size_t m_unfound;
    std::deque<Picked> m_ready;
    bool m_isExhausted = false;
    bool m_isPassing = false; ///< The last sweep brought none that is wanted.
    std::optional<OrderedReceiver> m_rest;
};

} // namespace weir::deadletters
