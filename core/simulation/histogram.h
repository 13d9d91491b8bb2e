#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

namespace weir::simulation {

/// Percentiles of any number of durations, to within a thousandth, in fixed memory.
class Histogram
{
public:
    void add(double seconds)
    {
        ++m_counts[keyOf(std::clamp(seconds, shortest, longest)) - keyOf(shortest)];
        ++m_total;
        m_lowest = std::min(m_lowest, seconds);
        m_highest = std::max(m_highest, seconds);
    }

    std::optional<double> percentile(double share) const
    {
        if (m_total == 0)
            return std::nullopt;
        std::uint64_t bucket = 0;
        for (std::int64_t seen = m_counts[0]; double(seen) < share * double(m_total);)
            seen += m_counts[++bucket];
        // The lower edge, so that a fixed time is never reported as longer than it is.
        return std::clamp(std::bit_cast<double>((bucket + keyOf(shortest)) << droppedBits),
                          m_lowest, m_highest);
    }

private:
    static constexpr double shortest = 0x1p-30;
    static constexpr double longest = 0x1p30;
    static constexpr int droppedBits = 42; ///< A bucket is a double's exponent and ten bits more.

    static constexpr std::uint64_t keyOf(double value)
    {
        return std::bit_cast<std::uint64_t>(value) >> droppedBits;
    }

    std::vector<std::uint32_t> m_counts =
        std::vector<std::uint32_t>(keyOf(longest) - keyOf(shortest) + 1);
    std::int64_t m_total = 0;
    double m_lowest = longest;
    double m_highest = 0;
};

} // namespace weir::simulation
