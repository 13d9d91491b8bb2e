#include "ui/widgets/tile.h"

#include "ui/widgets/painting.h"

namespace weir::ui {

Tile::Tile(const QString &name, Ink ink) : m_ink(ink)
{
    setAccessibleName(name);
    setAttribute(Qt::WA_Hover);
    setFocusPolicy(Qt::NoFocus);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
}

void Tile::setFigure(const QString &figure, const QString &context)
{
    setText(figure);
    setAccessibleDescription(context);
    if (std::exchange(m_context, context) != context)
        update();
}

void Tile::setOpensMessages(bool opens)
{
    if (std::exchange(m_opensMessages, opens) == opens)
        return;
    setCursor(opens ? Qt::PointingHandCursor : Qt::ArrowCursor);
    setFocusPolicy(opens ? Qt::TabFocus : Qt::NoFocus);
}

void Tile::paintEvent(QPaintEvent *)
{
    QPainter painter(this);
    const bool isLit = m_opensMessages && (hasFocus() || underMouse());
    paintPanel(painter, rect(), Ink::Surface, isLit ? Ink::Accent : Ink::Border);
    paintDot(painter, {19, 20}, m_ink);
    const int room = width() - 28;
    paintText(painter, {29, 11, room - 15, 18}, accessibleName(), {.ink = Ink::Muted});
    paintText(painter, {14, 30, room, 30}, text(), {.pixels = 24, .isStrong = true});
    paintText(painter, {14, 61, room, 18}, m_context, {.ink = Ink::Muted, .pixels = 12});
}

} // namespace weir::ui
