#include "core/engine/metrics/consumer_figures.h"

#include "core/support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace weir::metrics {

ConsumerTally &ConsumerTally::operator+=(const ConsumerTally &other)
{
    return *this = {completed + other.completed, retried + other.retried,
                    deadLettered + other.deadLettered, stale + other.stale};
}

ConsumerTally ConsumerTally::operator-(const ConsumerTally &earlier) const
{
    return {completed - earlier.completed, retried - earlier.retried,
            deadLettered - earlier.deadLettered, stale - earlier.stale};
}

void ConsumerFigures::addLatency(SteadyClock::duration latency)
{
    constexpr std::size_t kept = 1000;
    m_latencies.resize(std::min(m_added + 1, kept));
    m_latencies[m_added++ % kept] = float(toSeconds(latency));
}

std::optional<double> ConsumerFigures::latency(double share) const
{
    if (m_latencies.empty())
        return std::nullopt;
    std::vector<float> values = m_latencies;
    const auto rank =
        values.begin() + std::max(std::lround(std::ceil(share * double(values.size()))) - 1, 0L);
    std::nth_element(values.begin(), rank, values.end());
    return *rank;
}

std::string ConsumerFigures::whyPaused() const
{
    if (pausedAfter == 0)
        return {};
    return fmt::format("{} in a row failed, the last with {}", counted(pausedAfter, "message"),
                       oneLine(lastFailure, 300));
}

} // namespace weir::metrics
