#pragma once

#include "ui/theme/theme.h"

#include <QPainter>

// Strokes that the hand-painted widgets share.
namespace weir::ui {

struct TextStyle
{
    Ink ink = Ink::Text;
    int pixels = 13;
    bool isStrong = false;
    Qt::Alignment alignment = Qt::AlignLeft;
};

/// One line, elided to fit. Gives the width that it took.
int paintText(QPainter &painter, const QRect &area, const QString &text,
              const TextStyle &style = {});
void paintPanel(QPainter &painter, const QRectF &area, Ink fill, Ink border, qreal radius = 8);
void paintDot(QPainter &painter, const QPointF &centre, Ink ink, qreal radius = 4);

} // namespace weir::ui
