#include "ui/widgets/painting.h"

namespace weir::ui {

int paintText(QPainter &painter, const QRect &area, const QString &text, const TextStyle &style)
{
    QFont font = painter.font();
    font.setPixelSize(style.pixels);
    font.setWeight(style.isStrong ? QFont::DemiBold : QFont::Normal);
    painter.setFont(font);
    painter.setPen(color(style.ink));
    QRect used;
    painter.drawText(area, int(style.alignment | Qt::AlignVCenter) | Qt::TextSingleLine,
                     painter.fontMetrics().elidedText(text, Qt::ElideRight, area.width()), &used);
    return used.width();
}

void paintPanel(QPainter &painter, const QRectF &area, Ink fill, Ink border, qreal radius)
{
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(color(border));
    painter.setBrush(color(fill));
    painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), radius, radius);
}

void paintDot(QPainter &painter, const QPointF &centre, Ink ink, qreal radius)
{
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(color(ink));
    painter.drawEllipse(centre, radius, radius);
}

} // namespace weir::ui
