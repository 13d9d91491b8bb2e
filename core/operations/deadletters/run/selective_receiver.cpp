#include "core/operations/deadletters/run/selective_receiver.h"

#include "core/bus/dialect/names.h"
#include "core/bus/dialect/partition.h"
#include "core/bus/punctual_wait.h"
#include "core/operations/deadletters/letter.h"
#include "core/support/text.h"

namespace weir::deadletters {
namespace {

using namespace std::chrono_literals;

} // namespace

Result<> SelectiveReceiver::checkDepth(const bus::Receiver &receiver)
{
    if (receiver.parked() > maxPassed)
        return fail(ErrorKind::Refused,
                    "More than {} lie before the next one, and each would have to stay locked. "
                    "Replay or discard some of those first.",
                    counted(maxPassed, "other message"));
    return {};
}

OrderedReceiver::OrderedReceiver(bus::Route &route, std::span<const Wanted> wanted,
                                 Milliseconds silence, std::stop_token stop, bool isPartitioned)
    : m_route(route), m_wanted(wanted), m_silence(silence), m_stop(std::move(stop)),
      m_isPartitioned(isPartitioned)
{}

std::int64_t OrderedReceiver::pop()
{
    return std::exchange(m_wanted, m_wanted.subspan(1)).front().number;
}

Result<bool> OrderedReceiver::gather(std::size_t most, std::size_t underWay)
{
    bus::Receiver &receiver = m_route.receiver();
    for (bus::Received &received : receiver.take(SIZE_MAX)) {
        const dialect::Position position = positionOf(received.message);
        m_highestSeen = std::max(m_highestSeen, position.sequence);
        const auto wanted =
            std::ranges::lower_bound(m_wanted, position.sequence, {},
                                     [](const Wanted &each) { return each.position.sequence; });
        if (wanted != m_wanted.end() && wanted->position == position)
            m_ready[position.sequence] = std::move(received);
        else if (wanted != m_wanted.end())
            receiver.park(received.lock);
        // One beyond the last wanted message uses up credit, which ends the deliveries.
    }
    WEIR_TRY(checkDepth(receiver));
    WEIR_TRY(m_route.health());
    if (isDone())
        return true;
    // The credit grows with the depth, so that a short job locks little and a deep one is quick.
    // The numbers show how many can still come at most.
    const auto depth = std::int64_t(receiver.parked());
    const auto toPass = std::size_t(
        std::clamp(m_wanted.back().position.sequence - m_highestSeen, depth / 16, depth));
    receiver.prefetch(
        underWay + std::min(std::max(std::min(4 * most, m_wanted.size()), toPass), mostAskedFor));
    return m_ready.contains(m_wanted.front().position.sequence)
           && (m_ready.size() >= std::min(most, m_wanted.size()) || !receiver.hasCredit());
}

void OrderedReceiver::pickReady(std::size_t most, Found &found)
{
    while (!isDone() && found.picked.size() < most) {
        auto ready = m_ready.extract(m_wanted.front().position.sequence);
        if (!ready)
            return;
        bus::Received &received = ready.mapped();
        found.picked.push_back({{pop()},
                                std::move(received.message),
                                received.lock,
                                m_route.receiver().deliveryTag(received.lock)});
        m_nextLook = 1;
    }
}

Result<bool> OrderedReceiver::awaitArrival(Milliseconds timeout)
{
    return bus::waitPunctually(
        m_route.connection(),
        [this] {
            return m_route.receiver().available() > 0 || !m_route.health()
                   || m_stop.stop_requested();
        },
        timeout);
}

Result<bool> OrderedReceiver::isMissingFromAWholeScan(const dialect::Position &position)
{
    if (!std::exchange(m_hasScanned, true)) {
        bus::Management &management = m_route.receiver().management();
        const std::optional<std::int64_t> before = management.count();
        m_isCounted = before.has_value();
        if (!before)
            return false;
        std::vector<dialect::Position> seen;
        WEIR_TRY(management.browse(0, dialect::limit::peekPage, [&](const Message &letter) {
            seen.push_back(positionOf(letter));
            return !m_stop.stop_requested();
        }));
        std::ranges::sort(seen);
        if (std::ssize(seen) >= std::min(*before, management.count().value_or(*before)))
            m_present = std::move(seen);
    }
    return m_present && !std::ranges::binary_search(*m_present, position);
}

// A page proves a letter gone only if it comes from the letter's own partition and passes it over.
Result<bool> OrderedReceiver::isGone(const dialect::Position &position,
                                     const std::vector<Message> &page)
{
    const std::int64_t partition = dialect::partitionIdOf(position.sequence);
    if (!page.empty())
        return dialect::partitionIdOf(positionOf(page.front()).sequence) == partition
                   ? true
                   : isMissingFromAWholeScan(position);
    if (partition == 0 && !m_isPartitioned)
        return true;
    WEIR_ASSIGN(const bool isMissing, isMissingFromAWholeScan(position));
    return isMissing || !m_isCounted; // Without counts, "nothing from here on" is the last word.
}

Result<> OrderedReceiver::lookForHead(bool isLastResort, Found &found)
{
    bus::Management &management = m_route.receiver().management();
    // The scan has paid for each of these once, and one letter proves all before it gone.
    constexpr std::size_t wholePage = dialect::limit::peekPage;
    const int count = int(std::min(m_wanted.size(), isLastResort ? wholePage : m_nextLook));
    m_nextLook = std::min(2 * m_nextLook, wholePage);
    const std::int64_t head = m_wanted.front().position.sequence;
    WEIR_ASSIGN(const std::vector<Message> page, management.peek(head, count));
    const std::int64_t covered = page.empty() ? INT64_MAX : positionOf(page.back()).sequence;
    while (!isDone() && m_wanted.front().position.sequence <= covered
           && dialect::partitionIdOf(m_wanted.front().position.sequence)
                  == dialect::partitionIdOf(head)) {
        const dialect::Position position = m_wanted.front().position;
        if (m_ready.contains(position.sequence))
            break;
        const auto peeked = std::ranges::find(page, position, positionOf);
        WEIR_ASSIGN(const bool hasLeft, peeked == page.end() ? isGone(position, page) : false);
        if (hasLeft) {
            found.gone.push_back(pop());
        } else if (peeked != page.end()
                   && dialect::stateOf(*peeked) == dialect::MessageState::Deferred) {
            auto deferred = management.receiveDeferred(position.sequence);
            if (!deferred && deferred.error().kind == ErrorKind::Transient)
                return Failure(deferred.error());
            if (deferred && *deferred)
                found.picked.push_back({{pop()},
                                        std::move((*deferred)->message),
                                        {},
                                        (*deferred)->deliveryTag,
                                        &management});
            else
                found.busy.push_back(pop());
            break;
        } else if (isLastResort && (m_ready.empty() || position.sequence < m_highestSeen)) {
            found.busy.push_back(pop());
        } else {
            break;
        }
    }
    return {};
}

Result<OrderedReceiver::Found> OrderedReceiver::next(std::size_t most, std::size_t underWay)
{
    Found found;
    found.picked.reserve(most);
    bool hasLooked = false;
    while (!m_stop.stop_requested()) {
        WEIR_TRY(gather(most, underWay + found.picked.size()));
        pickReady(most, found);
        if (isDone() || found.picked.size() == most)
            break;
        const bool isPassedOver = m_highestSeen > m_wanted.front().position.sequence;
        const bool hasSome = !found.picked.empty();
        if (hasSome && isPassedOver)
            break;
        if (hasLooked || !isPassedOver) {
            WEIR_ASSIGN(const bool arrived, awaitArrival(hasSome     ? 5ms
                                                         : hasLooked ? m_silence
                                                                     : 200ms));
            if (arrived)
                continue;
            if (hasSome)
                break;
            if (m_route.receiver().isHeldBack()) // The silence is the budget's.
                continue;
        }
        WEIR_TRY(lookForHead(std::exchange(hasLooked, true), found));
        if (!found.picked.empty() || !found.gone.empty() || !found.busy.empty())
            break;
    }
    return found;
}

} // namespace weir::deadletters
