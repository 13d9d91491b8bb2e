#pragma once

#include "ui/theme/theme.h"

#include <QLabel>

namespace weir::ui {

/// A state in a word or two, beside a coloured dot.
class StatusPill : public QLabel
{
public:
    explicit StatusPill(const QString &accessibleName, const QString &text = {},
                        Ink ink = Ink::Faint);

    void setState(const QString &text, Ink ink);

protected:
    void paintEvent(QPaintEvent *event) override;

private:
    Ink m_ink;
};

} // namespace weir::ui
