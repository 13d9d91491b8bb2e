#pragma once

#include "core/support/time.h"

#include <optional>
#include <vector>

namespace weir::metrics {

struct ConsumerTally
{
    std::int64_t completed = 0;
    std::int64_t retried = 0; ///< Failed attempts after which the message comes again.
    std::int64_t deadLettered = 0;
    std::int64_t stale = 0;

    /// Those that have left the input.
    std::int64_t settled() const { return completed + deadLettered + stale; }

    ConsumerTally &operator+=(const ConsumerTally &other);
    ConsumerTally operator-(const ConsumerTally &earlier) const;
};

class ConsumerFigures
{
public:
    ConsumerTally total;
    int busy = 0;            ///< Handlers at work.
    std::string lastFailure; ///< Its reason and description.
    int pausedAfter = 0;     ///< Not 0 while it has paused itself, after so many failed messages.

    /// From the start of the handler to the bus's confirmation.
    void addLatency(SteadyClock::duration latency);
    /// In seconds, over the last thousand completed messages. `share` is 0.95 for the 95th.
    std::optional<double> latency(double share) const;
    /// For the operator; empty unless it has paused itself.
    std::string whyPaused() const;

private:
    std::vector<float> m_latencies;
    std::size_t m_added = 0;
};

} // namespace weir::metrics
