#pragma once

#include "ui/theme/theme.h"

#include <QAbstractButton>

namespace weir::ui {

/// One figure with its name and a line of context. Its text is the figure.
class Tile : public QAbstractButton
{
public:
    Tile(const QString &name, Ink ink);

    void setFigure(const QString &figure, const QString &context);
    /// Lets it be clicked, to open the messages behind the figure.
    void setOpensMessages(bool opens);
    QSize sizeHint() const override { return {150, 88}; }

protected:
    void paintEvent(QPaintEvent *event) override;

private:
    Ink m_ink;
    QString m_context;
    bool m_opensMessages = false;
};

} // namespace weir::ui
