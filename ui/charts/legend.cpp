#include "ui/charts/legend.h"

#include "ui/widgets/painting.h"

namespace weir::ui {
namespace {

constexpr int rows = 2;

} // namespace

Legend::Legend()
{
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
}

QSize Legend::sizeHint() const
{
    return {0, rows * qRound(18 * textScaleOf(font()))};
}

void Legend::setLines(const QList<ChartLine> &lines)
{
    m_lines = lines;
    update();
}

void Legend::setEmptyText(const QString &text)
{
    m_emptyText = text;
    update();
}

void Legend::paintEvent(QPaintEvent *)
{
    QPainter painter(this);
    const int pixels = qRound(12 * textScaleOf(font()));
    const int rowHeight = height() / rows;
    const TextStyle quiet{.ink = Ink::Muted, .pixels = pixels};
    if (m_lines.empty())
        paintText(painter, rect(), m_emptyText, {Ink::Muted, pixels, false, Qt::AlignHCenter});

    const int columns = std::max<int>(2, (m_lines.size() + rows - 1) / rows);
    const int gap = 16;
    // In a wide cell a value would seem to belong to the next line.
    const int cellWidth = std::min((width() + gap) / columns, 16 * pixels);
    for (int i = 0; i < m_lines.size(); ++i) {
        const ChartLine &line = m_lines[i];
        const QRect cell(i % columns * cellWidth, i / columns * rowHeight, cellWidth - gap,
                         rowHeight);
        painter.setPen(QPen(line.color, 2, line.style, Qt::FlatCap));
        painter.drawLine(cell.left(), cell.center().y() + 1, cell.left() + 14,
                         cell.center().y() + 1);
        const int taken =
            paintText(painter, cell, line.latest, {Ink::Text, pixels, false, Qt::AlignRight});
        paintText(painter, cell.adjusted(20, 0, -taken - 4, 0), line.name, quiet);
    }
}

} // namespace weir::ui
