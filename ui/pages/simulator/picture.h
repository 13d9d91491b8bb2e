#pragma once

#include "ui/theme/theme.h"

#include <QPainter>
#include <QWidget>

namespace weir::ui {

/// Clears the widget, and scales the painter if it is smaller or much larger than the picture's
/// natural size: on a stage everything grows, the text too. Gives the size to draw in.
inline QSizeF beginPicture(QPainter &painter, const QWidget &widget, const QSizeF &natural)
{
    painter.fillRect(widget.rect(), color(Ink::Surface));
    painter.setRenderHint(QPainter::Antialiasing);
    const double fit =
        std::min(widget.width() / natural.width(), widget.height() / natural.height());
    const double scale = fit < 1 || fit > 1.2 ? fit : 1;
    painter.scale(scale, scale);
    return QSizeF(widget.size()) / scale;
}

} // namespace weir::ui
