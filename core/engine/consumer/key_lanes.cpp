#include "core/engine/consumer/key_lanes.h"

#include <algorithm>

namespace weir::consumer {

KeyLanes::Absent KeyLanes::Absent::of(const Job &job)
{
    return {*job.lane(), job.position, job.attempt, dialect::expiryOf(job.message)};
}

bool KeyLanes::add(JobPointer job)
{
    if (!job->lane()) {
        m_ready.push_back(std::move(job));
        return false;
    }
    const std::int64_t sequence = job->position.sequence;
    const bool wasAbsent = m_absent.contains(sequence);
    const dedupe::Key lane = *job->lane();
    enqueue(m_lanes[lane], std::move(job));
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

void KeyLanes::finish(const Job &job, bool comesBack)
{
    if (!job.lane())
        return;
    if (comesBack)
        expect(Absent::of(job));
    const auto entry = m_lanes.find(*job.lane());
    --entry->second.running;
    promote(entry);
}

JobPointer KeyLanes::letNextPass(const Job &job)
{
    Lane *lane = job.lane() ? &m_lanes.at(*job.lane()) : nullptr;
    return lane && lane->hasNextInHand() ? pass(*lane) : nullptr;
}

void KeyLanes::putBack(JobPointer job)
{
    Lane &lane = m_lanes.at(*job->lane());
    --lane.running;
    enqueue(lane, std::move(job));
}

bool KeyLanes::isAnyBlocked() const
{
    return !m_absent.empty() && std::ranges::any_of(m_lanes, [](const auto &entry) {
        return entry.second.running == 0;
    });
}

std::size_t KeyLanes::waitingBehind(const Job &job) const
{
    return job.lane() ? m_lanes.at(*job.lane()).waiting.size() : 0;
}

void KeyLanes::enqueue(Lane &lane, JobPointer job)
{
    ++m_waiting;
    const dialect::Position position = job->position;
    lane.waiting.emplace(position, std::move(job));
}

JobPointer KeyLanes::pass(Lane &lane)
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
