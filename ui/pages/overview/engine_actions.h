#pragma once

#include "ui/live/background_task.h"
#include "ui/live/console.h"

#include <QAction>

namespace weir::ui {

class StageControls;

/// Start, pause and stop, shared by the menu and the Overview page. Pause reaches every engine;
/// the other two are for the window's own.
class EngineActions : public QObject
{
    Q_OBJECT

public:
    EngineActions(Console &console, QWidget *window);

    QList<QAction *> all() const { return {m_start, m_pause, m_stop}; }
    StageControls &controls() const { return *m_controls; }
    /// With all the questions that the button asks.
    void start();

private:
    void lookForOthers();
    void askAboutOthers(const Result<std::vector<team::EngineReport>> &engines);
    void startConfirmed();
    void pause();
    void update();

    Console &m_console;
    QWidget *m_window;
    StageControls *m_controls;
    BackgroundTask m_look;
    bool m_mayRunPrograms = false;
    QAction *m_start;
    QAction *m_pause;
    QAction *m_stop;
};

} // namespace weir::ui
