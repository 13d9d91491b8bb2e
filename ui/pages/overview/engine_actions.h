#pragma once

#include "ui/live/console.h"

#include <QAction>

namespace weir::ui {

/// Start, pause and stop, shared by the menu and the Overview page.
class EngineActions : public QObject
{
    Q_OBJECT

public:
    EngineActions(Console &console, QWidget *window);

    QList<QAction *> all() const { return {m_start, m_pause, m_stop}; }

private:
    void start();
    void update();

    Console &m_console;
    QWidget *m_window;
    bool m_mayRunPrograms = false;
    QAction *m_start;
    QAction *m_pause;
    QAction *m_stop;
};

} // namespace weir::ui
