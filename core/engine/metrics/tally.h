#pragma once

#include "core/engine/dedupe/verdict.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace weir::metrics {

/// How many messages got each verdict.
class Tally
{
public:
    std::int64_t &operator[](dedupe::Verdict verdict) { return m_counts[std::size_t(verdict)]; }
    std::int64_t operator[](dedupe::Verdict verdict) const
    {
        return m_counts[std::size_t(verdict)];
    }

    std::int64_t received() const
    {
        return std::accumulate(m_counts.begin(), m_counts.end(), std::int64_t());
    }
    std::int64_t forwarded() const
    {
        return (*this)[dedupe::Verdict::New] + (*this)[dedupe::Verdict::Changed];
    }
    std::int64_t heldBack() const
    {
        return (*this)[dedupe::Verdict::Duplicate] + (*this)[dedupe::Verdict::Stale];
    }
    /// From 0 to 1; empty if nothing was judged.
    std::optional<double> duplicateShare() const
    {
        const std::int64_t judged = forwarded() + heldBack();
        return judged > 0 ? std::optional(double(heldBack()) / double(judged)) : std::nullopt;
    }

    Tally &operator+=(const Tally &other)
    {
        std::ranges::transform(m_counts, other.m_counts, m_counts.begin(), std::plus());
        return *this;
    }

    Tally operator-(const Tally &earlier) const
    {
        Tally difference;
        std::ranges::transform(m_counts, earlier.m_counts, difference.m_counts.begin(),
                               std::minus());
        return difference;
    }

private:
    std::array<std::int64_t, 5> m_counts{};
};

} // namespace weir::metrics
