#pragma once

#include "ui/charts/chart_line.h"

#include <QWidget>

namespace weir::ui {

/// Each line's stroke, name and latest value, in up to two rows.
class Legend : public QWidget
{
public:
    Legend();

    void setLines(const QList<ChartLine> &lines);
    void setEmptyText(const QString &text);
    QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent *event) override;

private:
    QList<ChartLine> m_lines;
    QString m_emptyText;
};

} // namespace weir::ui
