#pragma once

#include <cstdint>

namespace weir::simulation {

/// The natural logarithm of a positive number, from basic arithmetic alone. A C library's differs
/// in its last bit between platforms, and one bit can reorder two events.
double portableLog(double x);

/// A stream of random numbers that is the same on every platform.
class Draws
{
public:
    enum class Purpose : std::uint64_t { Arrivals, FirstAttempts, LaterAttempts };

    /// Streams that differ in `variant` are independent.
    Draws(std::uint64_t seed, Purpose purpose, std::uint64_t variant = 0)
        : m_state(mix(mix(seed) + 16 * variant + std::uint64_t(purpose)))
    {}

    void skip(std::uint64_t count) { m_state += count * step; }
    /// Above 0 and below 1.
    double uniform() { return (double(mix(m_state += step) >> 12) + 0.5) * 0x1p-52; }
    /// With a mean of 1.
    double exponential() { return -portableLog(uniform()); }

private:
    // SplitMix64, by Steele, Lea and Flood.
    static constexpr std::uint64_t step = 0x9E3779B97F4A7C15;

    static constexpr std::uint64_t mix(std::uint64_t z)
    {
        z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
        z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
        return z ^ (z >> 31);
    }

    std::uint64_t m_state;
};

} // namespace weir::simulation
