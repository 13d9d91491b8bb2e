#include "core/consumer/key_lanes.h"

namespace weir::consumer {
namespace {

// The redelivery may go to another process, or the bus may have dead-lettered it.
constexpr std::chrono::seconds patienceForRedelivery(5);

} // namespace

void KeyLanes::add(JobPointer job)
{
    if (!job->lane())
        return m_ready.push_back(std::move(job));
    const auto entry = m_lanes.try_emplace(*job->lane()).first;
    const dialect::Position position = job->position;
    entry->second.waiting.emplace(position, std::move(job));
    promote(entry);
}

void KeyLanes::finish(const Job &job, bool comesBack, SteadyClock::time_point time)
{
    if (!job.lane())
        return;
    const auto entry = m_lanes.find(*job.lane());
    Lane &lane = entry->second;
    lane.isBusy = false;
    if (comesBack) {
        lane.awaited = job.position;
        lane.awaitedUntil = time + patienceForRedelivery;
        m_deadlines.emplace_back(lane.awaitedUntil, *job.lane());
    }
    promote(entry);
}

bool KeyLanes::hasReady(SteadyClock::time_point time) const
{
    return !m_ready.empty() || (!m_deadlines.empty() && m_deadlines.front().first <= time);
}

Jobs KeyLanes::takeReady(SteadyClock::time_point time,
                         const std::function<bool(const dialect::Position &)> &isStillQueued)
{
    for (; !m_deadlines.empty() && m_deadlines.front().first <= time; m_deadlines.pop_front()) {
        const auto entry = m_lanes.find(m_deadlines.front().second);
        if (entry == m_lanes.end() || !entry->second.awaited || entry->second.awaitedUntil > time)
            continue;
        Lane &lane = entry->second;
        if (isStillQueued(*lane.awaited)) {
            lane.awaitedUntil = time + patienceForRedelivery;
            m_deadlines.emplace_back(lane.awaitedUntil, entry->first);
        } else {
            lane.awaited.reset();
            promote(entry);
        }
    }
    return std::exchange(m_ready, {});
}

void KeyLanes::promote(Lanes::iterator entry)
{
    Lane &lane = entry->second;
    if (lane.isBusy)
        return;
    if (lane.waiting.empty()) {
        if (!lane.awaited)
            m_lanes.erase(entry);
        return;
    }
    const dialect::Position oldest = lane.waiting.begin()->first;
    if (lane.awaited && oldest > *lane.awaited)
        return;
    if (lane.awaited == oldest)
        lane.awaited.reset();
    lane.isBusy = true;
    m_ready.push_back(std::move(lane.waiting.extract(lane.waiting.begin()).mapped()));
}

} // namespace weir::consumer
