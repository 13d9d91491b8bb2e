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
    static Result<Trial> prepare(Lookout &lookout, const workspace::Routing &routing,
                                 const std::set<std::string> &destinations);

    /// Fails if a copy comes back as a dead letter, or is still waiting when the time is up.
    Result<> judge(Ledger &ledger, std::span<Item *const> items, Milliseconds wait,
                   const std::stop_token &stop) const;

private:
    explicit Trial(Lookout &lookout) : m_lookout(&lookout) {}

    void follow(const workspace::Routing &routing, const std::string &path, int hops);
    using Sent = std::map<std::string, Item *>;
    Result<> checkNoneReturned(Ledger &ledger, const Sent &sent) const;
    Result<> judgeByCounts(Ledger &ledger, const Sent &sent, Milliseconds wait,
                           const std::stop_token &stop) const;

    Lookout *m_lookout;
    std::set<std::string> m_waitingPlaces;
    std::set<std::string> m_deadPlaces;
};

} // namespace weir::deadletters
