#pragma once

#include "core/operations/deadletters/run/queue_peeker.h"

namespace weir::workspace {
class Routing;
}

namespace weir::deadletters {

/// Follows a job's first copies until they have been consumed. Owned by the job's thread.
class Trial
{
public:
    /// Call it before any of the copies is sent.
    static Result<Trial> prepare(QueuePeeker &peeker, const workspace::Routing &routing,
                                 const std::set<std::string> &destinations,
                                 const dialect::Address &source);

    /// Fails if a copy comes back as a dead letter, or is still waiting when the time is up.
    Result<> judge(JobProgress &jobProgress, std::span<Item> items, Milliseconds wait,
                   const std::stop_token &stop) const;

private:
    explicit Trial(QueuePeeker &peeker) : m_peeker(&peeker) {}

    void follow(const workspace::Routing &routing, const std::string &path, int hops);
    using Sent = std::map<std::string, Item *>;
    Result<> checkNoneReturned(JobProgress &jobProgress, const Sent &sent) const;
    Result<> judgeByCounts(JobProgress &jobProgress, const Sent &sent, Milliseconds wait,
                           const std::stop_token &stop) const;

    QueuePeeker *m_peeker;
    std::set<std::string> m_waitingPlaces;
    std::set<std::string> m_deadPlaces;
};

} // namespace weir::deadletters
