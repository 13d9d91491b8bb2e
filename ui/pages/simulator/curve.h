#pragma once

#include <QPainterPath>

namespace weir::ui {

/// An S-shaped way that starts and ends level.
struct Curve
{
    QPointF from;
    QPointF to;

    QPainterPath path() const
    {
        QPainterPath result(from);
        const double middle = (from.x() + to.x()) / 2;
        result.cubicTo({middle, from.y()}, {middle, to.y()}, to);
        return result;
    }

    /// QPainterPath would measure the whole curve for each point.
    QPointF at(double t) const
    {
        const QPointF span = to - from;
        return from
               + QPointF(span.x() * t * (1.5 * (1 - t) + t * t), span.y() * t * t * (3 - 2 * t));
    }
};

} // namespace weir::ui
