#include "core/simulation/histogram.h"

namespace weir::simulation {

std::optional<double> Histogram::percentile(double share) const
{
    if (m_total == 0)
        return std::nullopt;
    std::uint64_t bucket = 0;
    for (std::int64_t seen = m_counts[0]; double(seen) < share * double(m_total);)
        seen += m_counts[++bucket];
    // The lower edge, so that a fixed time is never reported as longer than it is.
    return std::clamp(std::bit_cast<double>((bucket + keyOf(shortest)) << droppedBits), m_lowest,
                      m_highest);
}

} // namespace weir::simulation
