#include "core/consumer/absentees.h"

#include "core/dedupe/sequence_set.h"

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
Absentees::Absentees(bus::Receiver &receiver, KeyLanes &lanes)
    : m_receiver(receiver), m_lanes(lanes)
{
    if (receiver.connection().capabilities().safePeek && !receiver.usesSessions())
        m_findsUntil = SteadyClock::now() + longestLeftover;
}

Result<> Absentees::unlessUnanswered(const Result<> &looked) const
{
    return m_receiver.management().answersPeeks() ? looked : Result<>();
}

// A message with full state need not be waited for: if it is overtaken, it is stale.
Result<> Absentees::findBefore(const Jobs &arrived)
{
    if (SteadyClock::now() >= m_findsUntil)
        return {};
    SequenceSet inHand;
    std::map<std::int64_t, SequenceSet::Run> gaps;
    for (const JobPointer &job : arrived) {
        const std::int64_t sequence = job->position.sequence;
        const std::int64_t start = SequenceSet::partitionOf(sequence).first;
        inHand.add(sequence);
        if (!job->lane() || job->isFullState) {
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
            const JobPointer job = Job::of({{}, std::move(message)});
            const std::int64_t sequence = job->position.sequence;
            if (sequence <= gap.last && isActive && job->key && !job->isFullState
                && !inHand.contains(sequence))
                m_lanes.expect({*job->key, job->position});
            return sequence < gap.last;
        };
        WEIR_TRY(unlessUnanswered(m_receiver.management().browse(
            gap.first, int(std::min(gap.last - gap.first + 1, findPage)), visit)));
    }
    return {};
}

// One page at a time, in turn. A message that went elsewhere shows that processes compete for the
// queue. Order among those needs sessions, and their gaps are not worth the peeks.
Result<> Absentees::dropGone()
{
    const auto &absent = m_lanes.absent();
    if (absent.empty())
        m_nextLook = SteadyClock::now() + lookInterval;
    if (SteadyClock::now() < m_nextLook)
        return {};
    m_nextLook = SteadyClock::now() + lookInterval;
    const auto from = absent.lower_bound(m_lookFrom);
    std::int64_t sequence = (from == absent.end() ? absent.begin() : from)->first;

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
        return unlessUnanswered(looked);
    m_lookFrom = last == INT64_MAX ? 0 : last + 1;
    for (auto next = absent.lower_bound(sequence); next != absent.end() && next->first <= last;
         next = absent.upper_bound(sequence)) {
        sequence = next->first;
        if (present.contains(next->second.position))
            continue;
        m_lanes.stopExpecting(sequence);
        m_findsUntil = {};
    }
    return {};
}

} // namespace weir::consumer
