#include "core/simulation/draws.h"

#include <bit>
#include <numbers>

namespace weir::simulation {

double portableLog(double x)
{
    // x is m times 2^k with m near 1, and log m is twice the inverse tanh of s.
    constexpr int mantissaBits = 52;
    constexpr auto lowest = std::bit_cast<std::int64_t>(std::numbers::sqrt2 / 2);
    const auto bits = std::bit_cast<std::int64_t>(x);
    const std::int64_t k = (bits - lowest) >> mantissaBits;
    const auto m = std::bit_cast<double>(bits - (k << mantissaBits));
    const double s = (m - 1) / (m + 1);
    const double z = s * s;
    const double w = z * z;
    const double series = (1 + w * (1.0 / 5 + w * (1.0 / 9 + w * (1.0 / 13))))
                          + z * (1.0 / 3 + w * (1.0 / 7 + w * (1.0 / 11 + w * (1.0 / 15))));
    return double(k) * std::numbers::ln2 + 2 * s * series;
}

} // namespace weir::simulation
