#pragma once

#include <QColor>
#include <QList>
#include <QPointF>
#include <QString>

namespace weir::ui {

/// Plain samples for a chart: x is seconds before now, so at most 0, and a y of NaN is a gap.
struct ChartLine
{
    QString name;
    QString latest; ///< Shown in the legend.
    QColor color;
    Qt::PenStyle style = Qt::SolidLine;
    bool isFilled = false;
    QList<QPointF> points;
};

/// The unbroken runs of a line, with the lowest and highest point of each `bucketWidth` of x.
QList<QList<QPointF>> runsOf(const QList<QPointF> &points, double bucketWidth);
/// The round number at or above the value whose half is round too.
double axisTop(double highest);

} // namespace weir::ui
