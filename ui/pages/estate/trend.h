#pragma once

#include "core/support/time.h"
#include "ui/charts/chart_line.h"

#include <cmath>
#include <deque>
#include <optional>

namespace weir::ui {

/// The recent counts of one entity, or of a whole bus.
class Trend
{
public:
    /// Without counts it is a gap.
    struct Reading
    {
        Timestamp time;
        double waiting = NAN;
        double dead = NAN;
    };
    using Count = double Reading::*;

    void add(const Reading &reading);
    /// Messages a minute, over about the last minute. Empty until there is enough to go by.
    std::optional<std::int64_t> growthOf(Count count) const;
    QList<QPointF> pointsOf(Count count, Timestamp end, int spanSeconds) const;
    /// What a chart should cover.
    int spanSeconds() const;

private:
    std::deque<Reading> m_readings;
};

} // namespace weir::ui
