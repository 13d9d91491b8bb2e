#include "core/operations/deadletters/run/unordered_receiver.h"

#include "core/bus/dialect/places.h"
#include "core/bus/queue_queries.h"
#include "core/operations/deadletters/letter.h"

#include <algorithm>

namespace weir::deadletters {

UnorderedReceiver::UnorderedReceiver(bus::Route &route, std::span<Wanted> wanted,
                                     std::stop_token stop)
    : m_route(route), m_stop(std::move(stop)), m_wanted(wanted), m_unfound(wanted.size())
{
    // If a twin is missing, it must be one whose removal may have gone through, so those come last.
    std::ranges::sort(m_wanted, {}, [](const Wanted &each) {
        return std::tuple(dialect::identityAt(each.position), each.mayHaveLeft, each.number);
    });
}

void UnorderedReceiver::sortArrivals()
{
    bus::Receiver &receiver = m_route.receiver();
    for (bus::Received &received : receiver.take(SIZE_MAX)) {
        if (received.arrival)
            m_route.connection().transport().present(received.message, 0);
        const dialect::Position identity = dialect::identityAt(positionOf(received.message));
        // Twins are found in their order.
        const auto wanted = std::ranges::partition_point(m_wanted, [&](const Wanted &each) {
            const auto order = dialect::identityAt(each.position) <=> identity;
            return std::is_lt(order) || (std::is_eq(order) && each.isFound);
        });
        if (wanted == m_wanted.end() || dialect::identityAt(wanted->position) != identity) {
            receiver.park(received.lock);
            continue;
        }
        wanted->isFound = true;
        --m_unfound;
        m_ready.push_back({{wanted->number},
                           std::move(received.message),
                           received.lock,
                           receiver.deliveryTag(received.lock)});
    }
}

Result<bool> UnorderedReceiver::gather(std::size_t most, std::size_t underWay)
{
    if (m_rest)
        return m_rest->gather(most, underWay);
    sortArrivals();
    return !m_ready.empty() || !(m_isExhausted || m_isPassing);
}

Result<> UnorderedReceiver::sweep(std::size_t most)
{
    bus::Receiver &receiver = m_route.receiver();
    WEIR_TRY(checkDepth(receiver));
    const std::size_t before = receiver.parked();
    WEIR_TRY(receiver.fetchAtHand(std::min(std::min(most, m_unfound) + before, mostAskedFor)));
    m_isExhausted = receiver.available() == 0;
    sortArrivals();
    m_isPassing = m_ready.empty();
    return {};
}

Result<SelectiveReceiver::Found> UnorderedReceiver::next(std::size_t most, std::size_t underWay)
{
    if (m_ready.empty() && !m_isExhausted)
        WEIR_TRY(sweep(most));
    // What is under way must not wait for a long search.
    while (m_ready.empty() && !m_isExhausted && underWay == 0 && !m_stop.stop_requested())
        WEIR_TRY(sweep(most));
    if (m_ready.empty() && m_isExhausted && (m_rest || underWay == 0))
        return accountForTheRest(most, underWay);
    Found found;
    found.picked.reserve(most);
    for (; !m_ready.empty() && found.picked.size() < most; m_ready.pop_front())
        found.picked.push_back(std::move(m_ready.front()));
    return found;
}

Result<SelectiveReceiver::Found> UnorderedReceiver::accountForTheRest(std::size_t most,
                                                                      std::size_t underWay)
{
    if (m_rest)
        return m_rest->next(most, underWay);
    std::partition(m_wanted.begin(), m_wanted.end(),
                   [](const Wanted &each) { return !each.isFound; });
    const std::span<Wanted> rest = std::exchange(m_wanted, {}).first(std::exchange(m_unfound, 0));
    std::ranges::sort(rest, {}, [](const Wanted &each) { return each.position.sequence; });
    if (m_route.connection().capabilities().safePeek)
        return m_rest.emplace(m_route, rest, std::chrono::seconds(1), m_stop, true)
            .next(most, underWay);
    WEIR_ASSIGN(const bool isShared, bus::hasRivals(m_route.receiver()));
    Found found;
    std::ranges::transform(rest, std::back_inserter(isShared ? found.busy : found.gone),
                           &Wanted::number);
    return found;
}

} // namespace weir::deadletters
