#include "ui/pages/simulator/traffic.h"

namespace weir::ui {

using simulation::Station;

void Traffic::rescale(std::int64_t documents, double realSeconds)
{
    constexpr double smoothingSeconds = 0.5;
    constexpr double mostDotsPerSecond = 90;
    m_rate += (double(documents) - m_rate * realSeconds) / smoothingSeconds;
    while (m_rate > mostDotsPerSecond * double(m_documentsPerDot))
        m_documentsPerDot *= 10;
    while (m_documentsPerDot > 1 && m_rate < mostDotsPerSecond / 16 * double(m_documentsPerDot))
        m_documentsPerDot /= 10;
}

void Traffic::follow(const Station &station, double realSeconds)
{
    constexpr std::array<double, LegCount> legSeconds{0.7, 0.5, 1.0, 0.6, 1.0};
    constexpr std::int64_t mostDotsPerFrame = 8;
    for (Dot &dot : m_dots)
        dot.progress += realSeconds / legSeconds[dot.leg];
    std::erase_if(m_dots, [](const Dot &dot) { return dot.progress >= 1; });

    const simulation::Totals &totals = station.totals();
    const std::array<std::int64_t, LegCount> counts{totals.arrived, totals.completed,
                                                    totals.retried, totals.failed + totals.replayed,
                                                    totals.replayed};
    const std::array<std::size_t, LegCount> workers{0, station.lastTo(Station::Completed),
                                                    station.lastTo(Station::Retried),
                                                    station.lastTo(Station::Failed), 0};
    rescale(std::max({counts[Arriving] - m_counted[Arriving],
                      counts[Completing] - m_counted[Completing],
                      counts[Retrying] - m_counted[Retrying]}),
            realSeconds);
    for (int leg = 0; leg < LegCount; ++leg) {
        m_owed[leg] += counts[leg] - std::exchange(m_counted[leg], counts[leg]);
        const std::int64_t dots = std::min(m_owed[leg] / m_documentsPerDot, mostDotsPerFrame);
        m_owed[leg] %= m_documentsPerDot;
        for (std::int64_t dot = 0; dot < dots; ++dot)
            m_dots.push_back(
                {Leg(leg), workers[leg], 0.02 * double(dot), 2 * m_scatter.uniform() - 1});
    }
}

} // namespace weir::ui
