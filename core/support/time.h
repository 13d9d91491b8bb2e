#pragma once

#include "core/support/result.h"

#include <chrono>
#include <functional>
#include <stop_token>
#include <string>

namespace weir {

using Milliseconds = std::chrono::milliseconds;
using Timestamp = std::chrono::sys_time<Milliseconds>;

struct SteadyClock : std::chrono::steady_clock
{
    static time_point now();
};

/// Wall time as a dependency, so that tests can move it.
using Clock = std::function<Timestamp()>;

Timestamp now();
/// Moves this process's wall and steady time forward together, so that a test need not sleep.
void skipTime(Milliseconds step);

inline Timestamp fromUnixMs(std::int64_t milliseconds)
{
    return Timestamp(Milliseconds(milliseconds));
}

inline std::int64_t toUnixMs(Timestamp time)
{
    return time.time_since_epoch().count();
}

inline double toSeconds(SteadyClock::duration duration)
{
    return std::chrono::duration<double>(duration).count();
}

/// ISO 8601 in UTC, with milliseconds.
std::string isoText(Timestamp time);

/// Fails with Cancelled if a stop was requested.
Result<> unlessStopped(const std::stop_token &stop);

/// Returns false, early, if a stop was requested.
bool sleepFor(Milliseconds duration, const std::stop_token &stop);

} // namespace weir
