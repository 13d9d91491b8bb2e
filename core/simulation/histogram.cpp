#include "core/simulation/histogram.h"

namespace weir::simulation {

std::optional<double> Histogram::percentile(double share) const
{
    if (m_total == 0)
        return std::nullopt;
    std::uint64_t bucket = 0;
    for (std::int64_t seen = m_counts[0]; double(seen) < share * double(m_total);)
        seen += m_counts[++bucket];
    const auto middle =
        std::bit_cast<double>((2 * (bucket + keyOf(shortest)) + 1) << (droppedBits - 1));
    return std::clamp(middle, m_lowest, m_highest);
}

} // namespace weir::simulation
