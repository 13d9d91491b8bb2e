#pragma once

#include "core/simulation/live_run.h"

#include <QElapsedTimer>
#include <QTimer>

namespace weir::ui {

/// Gives a simulation the wall clock's time, a frame at a time. GUI thread only.
class Player : public QObject
{
    Q_OBJECT

public:
    // What the page can draw in time, and its sliders can show.
    static constexpr double maxArrival = 10'000;
    static constexpr double minServiceMs = 0.1;
    static constexpr double maxServiceMs = 5000;
    static constexpr int maxConsumers = 256;
    static constexpr int maxDeliveries = 20;

    explicit Player(const simulation::Scenario &scenario);

    /// Fails, naming the setting, if the scenario is beyond those.
    static Result<> checkFits(const simulation::Scenario &scenario);

    const simulation::LiveRun &run() const { return m_run; }
    const simulation::Scenario &scenario() const { return m_run.scenario(); }
    bool isPaused() const { return m_isPaused; }

    void restart(const simulation::Scenario &scenario);
    /// Acts on the running simulation.
    void apply(const std::function<void(simulation::LiveRun &)> &action);
    void setPaused(bool isPaused);
    void setSpeed(double speed) { m_speed = speed; }
    /// No time passes while nobody looks.
    void setShown(bool isShown);
    void playFrame(double realSeconds);

signals:
    void framePlayed(double realSeconds);
    /// A few times a second, which is as fast as figures can be read, and after each action.
    void figuresDue();
    /// Twice a second, and never in a frame that has figures too.
    void chartsDue();
    void restarted();
    void scenarioChanged();

private:
    simulation::LiveRun m_run;
    bool m_isPaused = false;
    double m_speed = 1;
    int m_frames = 0;
    QTimer m_timer;
    QElapsedTimer m_sinceFrame;
};

} // namespace weir::ui
