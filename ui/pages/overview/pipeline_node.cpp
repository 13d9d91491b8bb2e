#include "ui/pages/overview/pipeline_node.h"

#include "ui/widgets/painting.h"

#include <QMouseEvent>

namespace weir::ui {

PipelineNode::PipelineNode(const QString &name, QWidget *parent) : QAbstractButton(parent)
{
    setAccessibleName(name);
    setAttribute(Qt::WA_Hover);
    setFocusPolicy(Qt::NoFocus);
}

void PipelineNode::setReading(const Reading &reading)
{
    if (std::exchange(m_reading, reading) == reading)
        return;
    setText(reading.figure);
    setAccessibleDescription(
        QStringList{reading.kind, reading.figure, reading.unit, reading.alert}.join(' '));
    update();
}

QString PipelineNode::shortName() const
{
    return accessibleName().section("/Subscriptions/", -1);
}

int PipelineNode::widthForName() const
{
    QFont strong = font();
    strong.setWeight(QFont::DemiBold);
    return QFontMetrics(strong).horizontalAdvance(shortName()) + 22;
}

void PipelineNode::paintEvent(QPaintEvent *)
{
    QPainter painter(this);
    const bool isLit = focusPolicy() != Qt::NoFocus && (hasFocus() || underMouse());
    const bool isStage = m_reading.state.has_value();
    paintPanel(painter, rect(), isStage ? Ink::Selection : Ink::Window,
               isLit     ? Ink::Accent
               : isStage ? Ink::Received
                         : Ink::Border);

    const QRect inside = rect().adjusted(11, 4, -9, -4);
    QRect top(inside.topLeft(), QSize(inside.width(), 16));
    m_alertArea = {};
    if (!m_reading.alert.isEmpty()) {
        const int taken =
            paintText(painter, top, m_reading.alert, {Ink::Danger, 11, true, Qt::AlignRight});
        m_alertArea = QRect(top.right() - taken - 6, 0, taken + 15, 26);
        top.setRight(m_alertArea.left());
    }
    if (isStage) {
        paintDot(painter, {top.left() + 3.5, top.center().y() + 1.0}, *m_reading.state, 3.5);
        top.setLeft(top.left() + 12);
    }
    paintText(painter, top, m_reading.kind, {.ink = Ink::Muted, .pixels = 11});
    paintText(painter, {inside.left(), 19, inside.width(), 19}, shortName(), {.isStrong = true});
    const QRect bottom(inside.left(), 36, inside.width(), 18);
    const int taken = paintText(painter, bottom, m_reading.figure);
    paintText(painter, bottom.adjusted(taken > 0 ? taken + 4 : 0, 1, 0, 0), m_reading.unit,
              {.ink = Ink::Muted, .pixels = 11});
}

void PipelineNode::mouseReleaseEvent(QMouseEvent *event)
{
    m_alertWasClicked = m_alertArea.contains(event->pos());
    QAbstractButton::mouseReleaseEvent(event);
    m_alertWasClicked = false;
}

} // namespace weir::ui
