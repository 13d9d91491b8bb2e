#include "core/engine/metrics/tally.h"

#include <algorithm>

namespace weir::metrics {

std::optional<double> Tally::duplicateShare() const
{
    const std::int64_t judged = forwarded() + heldBack();
    return judged > 0 ? std::optional(double(heldBack()) / double(judged)) : std::nullopt;
}

Tally &Tally::operator+=(const Tally &other)
{
    std::ranges::transform(m_counts, other.m_counts, m_counts.begin(), std::plus());
    return *this;
}

Tally Tally::operator-(const Tally &earlier) const
{
    Tally difference;
    std::ranges::transform(m_counts, earlier.m_counts, difference.m_counts.begin(), std::minus());
    return difference;
}

} // namespace weir::metrics
