#pragma once

#include "ui/live/console.h"

#include <QAction>

namespace weir::ui {

/// Start, pause and stop, shared by the menu and the Overview page.
class EngineActions : public QObject
{
    Q_OBJECT

public:
    explicit EngineActions(Console &console);

    QList<QAction *> all() const { return {m_start, m_pause, m_stop}; }

private:
    void update();

    Console &m_console;
    QAction *m_start;
    QAction *m_pause;
    QAction *m_stop;
};

} // namespace weir::ui
