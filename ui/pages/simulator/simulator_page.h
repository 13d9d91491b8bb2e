#pragma once

#include "ui/live/background_task.h"
#include "ui/pages/page.h"
#include "ui/pages/simulator/player.h"

class QLabel;

namespace weir::ui {

class Console;

/// Synchronous beside event-driven processing, simulated.
class SimulatorPage : public Page
{
    Q_OBJECT

public:
    explicit SimulatorPage(const Console &console);

    Player &player() { return m_player; }
    QWidget *makeToolbar() override;
    void setPresenting(bool isPresenting);

signals:
    /// The window is to show this page alone, on the whole screen, or to stop that.
    void presenting(bool isPresenting);

protected:
    void showEvent(QShowEvent *event) override;
    void hideEvent(QHideEvent *event) override;

private:
    QList<QAction *> makeFileActions();
    void openScenario(const QString &path);
    void write(const QString &path, const std::function<Result<>(const std::string &)> &writer);
    void showVerdict();

    Player m_player;
    QLabel *m_verdict;
    QLabel *m_problem;
    QAction *m_present;
    QAction *m_leave;
    BackgroundTask m_fileTask;
};

} // namespace weir::ui
