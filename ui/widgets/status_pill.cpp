#include "ui/widgets/status_pill.h"

#include "ui/widgets/painting.h"

namespace weir::ui {

StatusPill::StatusPill(const QString &accessibleName, const QString &text, Ink ink) : m_ink(ink)
{
    setAccessibleName(accessibleName);
    setTextFormat(Qt::PlainText);
    setText(text);
    setStyleSheet("font-size: 12px");
    setIndent(0);
    setContentsMargins(24, 0, 10, 0);
    setFixedHeight(24);
    setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
}

void StatusPill::setState(const QString &text, Ink ink)
{
    setText(text);
    if (std::exchange(m_ink, ink) != ink)
        update();
}

void StatusPill::paintEvent(QPaintEvent *)
{
    QPainter painter(this);
    paintPanel(painter, rect(), Ink::Window, Ink::Border, height() / 2.0);
    paintDot(painter, {13, height() / 2.0}, m_ink);
    paintText(painter, rect().adjusted(23, 0, 0, 0), text(), {.pixels = 12});
}

} // namespace weir::ui
