#pragma once

#include "ui/live/console.h"

#include <QFrame>

class QLabel;
class QPushButton;

namespace weir::ui {

class StageControls;

/// Who has paused which stages, and for a while what the engines have answered. It hides itself
/// while it has nothing to say.
class SteeringNotices : public QFrame
{
    Q_OBJECT

public:
    SteeringNotices(const Console &console, StageControls &controls, QWidget *page);

protected:
    bool eventFilter(QObject *watched, QEvent *event) override;

private:
    void refresh();
    void placeEcho();

    const Console &m_console;
    StageControls &m_controls;
    QLabel *m_pauses;
    QLabel *m_answers;
    QLabel *m_echo; ///< The answers again, afloat while the page is scrolled past them.
    QPushButton *m_resume;
    QString m_report;
    SteadyClock::time_point m_reportedAt;
};

} // namespace weir::ui
