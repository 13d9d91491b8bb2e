#pragma once

#include "core/support/result.h"
#include "core/support/time.h"

#include <algorithm>
#include <optional>

namespace weir {

/// How long a command tries for its first connection.
constexpr Milliseconds firstConnectTimeout = std::chrono::seconds(3);

inline bool mayPass(const Error &error)
{
    return error.kind == ErrorKind::Transient || error.kind == ErrorKind::LockLost;
}

/// The wait after a failed attempt. Attempts start at 1, and each doubles it.
inline Milliseconds retryDelay(int attempt, Milliseconds first, Milliseconds longest)
{
    return std::min(first * (1 << std::clamp(attempt - 1, 0, 20)), longest);
}

/// Decides whether and when to connect again after a failure.
class Backoff
{
public:
    /// Gives up on failures that have gone on for longer than `timeout`.
    explicit Backoff(Milliseconds timeout = Milliseconds::max()) : m_timeout(timeout) {}

    /// Sleeps, longer each time, if the error may pass. Otherwise gives it back.
    Result<> waitAfter(const Error &error, const std::stop_token &stop);
    /// Something worked, so the next failure starts afresh.
    void reset() { *this = Backoff(m_timeout); }

private:
    Milliseconds m_timeout;
    int m_failures = 0;
    std::optional<SteadyClock::time_point> m_firstFailure;
};

/// Calls `attempt` until it succeeds, fails for good, or has failed for a few seconds.
template<typename Attempt>
auto withRetries(const std::stop_token &stop, Attempt attempt) -> decltype(attempt())
{
    for (Backoff backoff(firstConnectTimeout);;) {
        auto outcome = attempt();
        if (outcome)
            return outcome;
        WEIR_TRY(backoff.waitAfter(outcome.error(), stop));
    }
}

} // namespace weir
