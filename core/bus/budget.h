#pragma once

#include "core/support/time.h"

#include <atomic>
#include <mutex>

namespace weir::bus {

/// The share of a namespace's credits that one process may use. Any thread may call.
///
/// Work is paid for afterwards, and whoever paid waits for the debt that stood then. So spenders
/// are served in turn, and none can starve another.
class Budget
{
public:
    using Time = SteadyClock::time_point;

    /// 0 is no limit.
    void setRate(int creditsPerSecond) { m_rate = creditsPerSecond; }
    int rate() const { return m_rate; }
    /// How much to ask for in one go.
    std::size_t burst() const;

    /// Gives the time at which the spender may go on.
    Time spend(std::int64_t credits);
    /// In all, also without a limit.
    std::int64_t spent() const { return m_spent; }
    /// Everyone waits as long as the bus asks, and then goes at half the rate for a while.
    void noteThrottling();
    /// How long a spender must still wait.
    Milliseconds waitFor(Time readyAt) const;

private:
    double shareAt(Time time) const;

    std::atomic<int> m_rate = 0;
    std::atomic<std::int64_t> m_spent = 0;
    std::atomic<Time> m_pausedUntil;
    std::mutex m_mutex;
    Time m_paidUntil;
    double m_shareAfterPause = 1;
};

} // namespace weir::bus
