#include "core/operations/deadletters/run/unordered_receiver.h"

#include "core/bus/dialect/places.h"
#include "core/bus/queue_queries.h"
#include "core/operations/deadletters/letter.h"

#include <algorithm>

namespace weir::deadletters {

UnorderedReceiver::UnorderedReceiver(bus::Route &route, std::span<Item *const> wanted,
                                     std::stop_token stop)
    : m_route(route), m_stop(std::move(stop))
{
    // If a twin is missing, it must be one whose removal may have gone through, so those come last.
    for (const bool isUntouched : {true, false}) {
        for (Item *item : wanted) {
            if ((item->state == Item::State::Waiting) == isUntouched)
                m_wanted.emplace(dialect::identityAt(item->position), item);
        }
    }
}

Result<> UnorderedReceiver::sweep(std::size_t most)
{
    bus::Receiver &receiver = m_route.receiver();
    WEIR_TRY(checkDepth(receiver));
    WEIR_TRY(receiver.fetchAtHand(
        std::min<std::size_t>(std::min(most, m_wanted.size()) + receiver.parked(), 1000)));
    m_isExhausted = receiver.available() == 0;
    for (bus::Received &received : receiver.take(SIZE_MAX)) {
        if (received.arrival)
            m_route.connection().transport().present(received.message, 0);
        const auto [first, end] =
            m_wanted.equal_range(dialect::identityAt(positionOf(received.message)));
        if (first == end)
            receiver.park(received.lock);
        else
            m_ready.push_back({m_wanted.extract(first).mapped(), std::move(received.message),
                               received.lock, receiver.deliveryTag(received.lock)});
    }
    return {};
}

Result<SelectiveReceiver::Found> UnorderedReceiver::next(std::size_t most)
{
    while (m_ready.empty() && !m_isExhausted && !m_stop.stop_requested())
        WEIR_TRY(sweep(most));
    if (m_ready.empty() && m_isExhausted)
        return accountForTheRest(most);
    Found found;
    for (; !m_ready.empty() && found.picked.size() < most; m_ready.pop_front())
        found.picked.push_back(std::move(m_ready.front()));
    return found;
}

Result<SelectiveReceiver::Found> UnorderedReceiver::accountForTheRest(std::size_t most)
{
    if (m_rest)
        return m_rest->next(most);
    for (const auto &entry : std::exchange(m_wanted, {}))
        m_leftOver.push_back(entry.second);
    if (m_route.connection().capabilities().safePeek) {
        std::ranges::sort(m_leftOver, {}, [](const Item *item) { return item->position.sequence; });
        return m_rest.emplace(m_route, m_leftOver, std::chrono::seconds(1), m_stop, true)
            .next(most);
    }
    WEIR_ASSIGN(const bool isShared, bus::hasRivals(m_route.receiver()));
    return isShared ? Found{.busy = m_leftOver} : Found{.gone = m_leftOver};
}

} // namespace weir::deadletters
