#pragma once

#include "core/engine/team/steering.h"
#include "ui/live/background_task.h"
#include "ui/live/console.h"

class QPushButton;

namespace weir::ui {

/// Pauses, resumes and widens stages, wherever they run. A stage that only the window's own engine
/// has is changed directly, and any other over the bus.
class StageControls : public QObject
{
    Q_OBJECT

public:
    StageControls(Console &console, QWidget *window, QObject *parent);

    bool runsElsewhere(const std::string &stage) const;
    bool canSteer(const std::string &stage) const;
    bool isAsking() const { return m_task.isRunning(); }
    /// It is asking, or the heartbeats may not show the answers yet.
    bool awaitsEngines() const { return isAsking() || SteadyClock::now() < m_settledAt; }
    /// Each stage that is paused until further notice, with its `pausedBy`.
    std::map<std::string, std::string> pauses() const;
    bool areAllPaused() const;
    /// Something that the engines last agreed to has been changed again since.
    bool areAnswersOutdated() const;

    void pauseAll();
    void resumeAll();
    void setConcurrency(const std::string &consumer, int concurrency);
    QPushButton *makePauseButton(const std::string &stage);
    void refreshPauseButton(QPushButton &button, const std::string &stage) const;

signals:
    /// That it is asking, and then who has done what. Failures come in a dialog.
    void reported(const QString &text);

private:
    using Answers = Result<std::vector<team::SteeringAnswer>>;

    /// Of every engine that runs, the window's own included, so a name may repeat.
    std::vector<const metrics::StageStatus *> liveStages() const;
    bool isHeld(const std::string &stage) const;
    void toggle(const std::string &stage);
    void resume(const std::vector<std::string> &stages);
    void liftOnDisk(const std::vector<std::string> &stages);
    /// It wants the name of the stage, or without one that of the profile.
    void confirmIfProduction(const std::string &stage, const QString &question, const QString &verb,
                             const std::function<void()> &proceed);
    void request(const std::vector<team::Steering> &steerings, const QString &question,
                 const QString &verb);
    void sendWaiting();
    void showAnswers(const std::vector<team::Steering> &steerings,
                     const std::vector<Answers> &answers);

    Console &m_console;
    QWidget *m_window;
    std::vector<team::Steering> m_waiting;
    std::vector<team::Steering> m_agreed;
    SteadyClock::time_point m_settledAt;
    BackgroundTask m_task;
    BackgroundTask m_lifting;
};

} // namespace weir::ui
