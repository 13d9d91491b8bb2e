#pragma once

#include "core/simulation/station.h"

#include <deque>

namespace weir::ui {

/// The dots that travel through a lane. Up to a few dozen a second each document is one; above
/// that a dot stands for many, so that the picture stays legible at any rate.
class Traffic
{
public:
    enum Leg { Arriving, Completing, Retrying, Failing, Replaying, LegCount };

    struct Dot
    {
        Leg leg;
        std::size_t worker;
        double progress = 0; ///< From 0 to 1.
        double offset = 0;   ///< From -1 to 1, across its way.
    };

    void follow(const simulation::Station &station, double realSeconds);
    const std::deque<Dot> &dots() const { return m_dots; }
    std::int64_t documentsPerDot() const { return m_documentsPerDot; }

private:
    void rescale(std::int64_t documents, double realSeconds);

    std::deque<Dot> m_dots;
    std::array<std::int64_t, LegCount> m_counted{};
    std::array<std::int64_t, LegCount> m_owed{};
    std::int64_t m_documentsPerDot = 1;
    double m_rate = 0; ///< Of the busiest leg, in real time, smoothed.
    simulation::Draws m_scatter{1, simulation::Draws::Purpose::Arrivals};
};

} // namespace weir::ui
