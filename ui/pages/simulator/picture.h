#pragma once

#include "ui/theme/theme.h"

#include <QPainter>
#include <QPainterPath>
#include <QWidget>

// What the pictures of the lanes and of the fan-out share.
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

/// A picture is scaled if its widget is smaller or much larger than its natural size, or has
/// enlarged type: on a stage everything grows, the text too.
inline double pictureScale(const QWidget &widget, const QSizeF &natural)
{
    const double fit =
        std::min(widget.width() / natural.width(), widget.height() / natural.height());
    return fit < 1 || fit > 1.2 || textScaleOf(widget.font()) > 1 ? fit : 1;
}

/// Clears the widget, and scales the painter. Gives the size to draw in.
inline QSizeF beginPicture(QPainter &painter, const QWidget &widget, const QSizeF &natural)
{
    painter.fillRect(widget.rect(), color(Ink::Surface));
    painter.setRenderHint(QPainter::Antialiasing);
    const double scale = pictureScale(widget, natural);
    painter.scale(scale, scale);
    return QSizeF(widget.size()) / scale;
}

} // namespace weir::ui
