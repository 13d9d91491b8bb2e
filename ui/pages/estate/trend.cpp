#include "ui/pages/estate/trend.h"

namespace weir::ui {

void Trend::add(const Reading &reading)
{
    constexpr std::size_t mostReadings = 125; // Ten minutes, at the closest spacing.
    constexpr std::chrono::seconds closestSpacing(5);
    if (const std::size_t size = m_readings.size();
        size > 1 && !std::isnan(m_readings.back().waiting)
        && m_readings.back().time - m_readings[size - 2].time < closestSpacing)
        m_readings.pop_back();
    m_readings.push_back(reading);
    if (m_readings.size() > mostReadings)
        m_readings.pop_front();
}

std::optional<std::int64_t> Trend::growthOf(Count count) const
{
    double seconds = 0;
    double change = 0;
    for (auto earlier = m_readings.rbegin();
         earlier != m_readings.rend() && seconds < 60 && !std::isnan((*earlier).*count);
         ++earlier) {
        seconds = toSeconds(m_readings.back().time - earlier->time);
        change = m_readings.back().*count - (*earlier).*count;
    }
    if (seconds < 10)
        return std::nullopt;
    // Away from zero, so that a slow change is not taken for none.
    return std::int64_t(std::copysign(std::ceil(std::abs(change) * 60 / seconds), change));
}

QList<QPointF> Trend::pointsOf(Count count, Timestamp end, int spanSeconds) const
{
    QList<QPointF> points;
    for (const Reading &reading : m_readings) {
        if (const double x = toSeconds(reading.time - end); x >= -spanSeconds)
            points.emplace_back(x, reading.*count);
    }
    return points;
}

int Trend::spanSeconds() const
{
    if (m_readings.empty())
        return 60;
    const double covered = toSeconds(m_readings.back().time - m_readings.front().time);
    if (covered <= 60)
        return 60;
    return covered / double(m_readings.size() - 1) < 30 ? 600 : 3600;
}

} // namespace weir::ui
