#include "core/engine/consumer/absentees.h"

#include "core/engine/dedupe/sequence_set.h"

namespace weir::consumer {
namespace {

using namespace std::chrono_literals;
using dedupe::SequenceSet;

// The bus takes a minute to notice a dead connection, and a lock lasts up to five.
constexpr Milliseconds longestLeftover = 7min;
constexpr Milliseconds lookInterval = 1s;
constexpr std::int64_t findPage = 100;
constexpr int lookPage = 20;

} // namespace

// A session is handed out whole, and without locks nothing is left behind.
Absentees::Absentees(bus::Receiver &receiver, KeyLanes &lanes, int maxAttempts)
    : m_receiver(receiver), m_lanes(lanes), m_maxAttempts(maxAttempts)
{
    if (receiver.connection().capabilities().safePeek && !receiver.usesSessions())
        m_findsUntil = SteadyClock::now() + longestLeftover;
}

Result<> Absentees::unlessUnanswered(const Result<> &looked) const
{
    return m_receiver.management().answersPeeks() ? looked : Result<>();
}

// A message with full state need not be waited for: if it is overtaken, it is stale. And one
// that arrives looks only before the first, where the leftovers are, so that it costs no more.
Result<> Absentees::findBefore(const Deliveries &arrived)
{
    if (SteadyClock::now() >= m_findsUntil)
        return {};
    SequenceSet inHand;
    std::map<std::int64_t, SequenceSet::Run> gaps;
    for (const DeliveryPointer &delivery : arrived) {
        const std::int64_t sequence = delivery->position.sequence;
        const std::int64_t start = SequenceSet::partitionOf(sequence).first;
        inHand.add(sequence);
        if (!delivery->lane() || (delivery->isFullState && m_nextOfPartition.contains(start))) {
            if (const auto next = m_nextOfPartition.find(start);
                next != m_nextOfPartition.end() && next->second == sequence)
                ++next->second;
            continue;
        }
        std::int64_t &next = m_nextOfPartition.try_emplace(start, start).first->second;
        if (sequence > next)
            gaps.try_emplace(start, SequenceSet::Run{next}).first->second.last = sequence - 1;
        next = std::max(next, sequence + 1);
    }
    for (const auto &entry : gaps) {
        const SequenceSet::Run gap = entry.second;
        const auto visit = [&](Message &message) {
            const bool isActive = dialect::isActive(message);
            const DeliveryPointer delivery = Delivery::of({{}, std::move(message)});
            const std::int64_t sequence = delivery->position.sequence;
            if (sequence <= gap.last && isActive && delivery->key && !delivery->isFullState
                && !inHand.contains(sequence))
                m_lanes.expect(KeyLanes::Absent::of(*delivery));
            return sequence < gap.last;
        };
        WEIR_TRY(unlessUnanswered(m_receiver.management().browse(
            gap.first, int(std::min(gap.last - gap.first + 1, findPage)), visit)));
    }
    return {};
}

// The oldest always, as those go first, and then one more page in turn.
Result<> Absentees::dropGone()
{
    const auto &absent = m_lanes.absent();
    if (absent.empty())
        m_nextLook = SteadyClock::now() + lookInterval;
    if (SteadyClock::now() < m_nextLook)
        return {};
    m_nextLook = SteadyClock::now() + lookInterval;
    WEIR_ASSIGN(const std::int64_t lookedAt, dropGoneFrom(absent.begin()->first));
    const auto next = absent.upper_bound(std::max(lookedAt, std::exchange(m_lookedAt, 0)));
    if (next != absent.end()) {
        WEIR_ASSIGN(m_lookedAt, dropGoneFrom(next->first));
    }
    return {};
}

// Gives the last number of the page. A message that has gone, and cannot have died, shows that
// processes compete for the queue. Each would then wait for what the others hold, and order among
// them needs sessions anyway.
Result<std::int64_t> Absentees::dropGoneFrom(std::int64_t sequence)
{
    std::set<dialect::Position> present;
    std::int64_t last = INT64_MAX;
    const Result<> looked =
        m_receiver.management().browse(sequence, lookPage, [&](const Message &message) {
            const auto position = dialect::positionOf(message).value_or(dialect::Position());
            if (dialect::isActive(message))
                present.insert(position);
            last = present.size() < lookPage ? last : position.sequence;
            return last == INT64_MAX;
        });
    if (!looked)
        return unlessUnanswered(looked).map([] { return INT64_MAX; });
    const auto &absent = m_lanes.absent();
    for (auto next = absent.lower_bound(sequence); next != absent.end() && next->first <= last;
         next = absent.upper_bound(sequence)) {
        sequence = next->first;
        const KeyLanes::Absent &message = next->second;
        if (present.contains(message.position))
            continue;
        if (message.attempt >= m_maxAttempts || (message.expiry && *message.expiry <= now())) {
            m_lanes.stopExpecting(sequence);
        } else {
            m_lanes.stopExpectingAny();
            m_findsUntil = {};
        }
    }
    return last;
}

} // namespace weir::consumer
