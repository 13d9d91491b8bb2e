#pragma once

#include "core/consumer/job.h"
#include <functional>

namespace weir::consumer {

/// Lets each key's messages through one at a time, the oldest first. Others pass at once.
class KeyLanes
{
public:
    void add(JobPointer job);
    /// The job has left for good, or `comesBack` as a redelivery, for which its key then waits.
    void finish(const Job &job, bool comesBack, SteadyClock::time_point time);

    bool hasReady(SteadyClock::time_point time) const;
    /// The jobs whose turn has come. Of a redelivery that is overdue it asks whether the message
    /// `isStillQueued`, and if so its key waits on.
    Jobs takeReady(SteadyClock::time_point time,
                   const std::function<bool(const dialect::Position &)> &isStillQueued);

private:
    struct Lane
    {
        std::multimap<dialect::Position, JobPointer> waiting;
        bool isBusy = false;
        std::optional<dialect::Position> awaited;
        SteadyClock::time_point awaitedUntil;
    };
    using Lanes = std::unordered_map<dedupe::Key, Lane, dedupe::KeyHash>;

    void promote(Lanes::iterator entry);

    Lanes m_lanes;
    Jobs m_ready;
    std::deque<std::pair<SteadyClock::time_point, dedupe::Key>> m_deadlines;
};

} // namespace weir::consumer
