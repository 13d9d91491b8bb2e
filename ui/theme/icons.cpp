#include "ui/theme/icons.h"

#include <QFile>
#include <QIconEngine>
#include <QPainter>
#include <QSvgRenderer>

namespace weir::ui {
namespace {

class InkedIcon : public QIconEngine
{
public:
    InkedIcon(QByteArray svg, Ink ink) : m_svg(std::move(svg)), m_ink(ink) {}

    QIconEngine *clone() const override { return new InkedIcon(m_svg, m_ink); }

    void paint(QPainter *painter, const QRect &area, QIcon::Mode mode, QIcon::State state) override
    {
        const Ink ink = mode == QIcon::Disabled ? Ink::Faint
                        : state == QIcon::On    ? Ink::Accent
                                                : m_ink;
        QSvgRenderer renderer(
            QByteArray(m_svg).replace("currentColor", color(ink).name().toLatin1()));
        const int side = std::min(area.width(), area.height());
        renderer.render(painter,
                        QRect(area.x(), area.y() + (area.height() - side) / 2, side, side));
    }

    QPixmap pixmap(const QSize &size, QIcon::Mode mode, QIcon::State state) override
    {
        QPixmap pixmap(size);
        pixmap.fill(Qt::transparent);
        QPainter painter(&pixmap);
        paint(&painter, pixmap.rect(), mode, state);
        return pixmap;
    }

private:
    QByteArray m_svg;
    Ink m_ink;
};

} // namespace

QIcon icon(const QString &name, Ink ink)
{
    QFile file(":/icons/" + name + ".svg");
    file.open(QFile::ReadOnly);
    return QIcon(new InkedIcon(file.readAll(), ink));
}

} // namespace weir::ui
