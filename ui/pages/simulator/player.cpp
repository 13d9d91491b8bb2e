#include "ui/pages/simulator/player.h"

namespace weir::ui {

using namespace simulation;

Player::Player(const Scenario &scenario) : m_run(scenario)
{
    m_timer.setTimerType(Qt::PreciseTimer);
    m_timer.setInterval(std::chrono::milliseconds(16));
    m_timer.callOnTimeout(this, [this] {
        // A slow machine gets a slower simulation, and not ever longer frames.
        constexpr double longestFrame = 0.05;
        playFrame(std::min(double(m_sinceFrame.nsecsElapsed()) / 1e9, longestFrame));
    });
}

Result<> Player::checkFits(const Scenario &scenario)
{
    if (scenario.arrival > maxArrival || scenario.maxDeliveries > maxDeliveries)
        return fail(ErrorKind::BadInput,
                    "The page shows an arrival of up to {} and max_deliveries of up to {}. weirctl "
                    "simulate --scenario takes more.",
                    maxArrival, maxDeliveries);
    for (std::size_t lane = 0; lane < LaneCount; ++lane) {
        const Service service = Service::of(scenario, Lane(lane));
        if (service.workers > maxConsumers || service.meanSeconds < minServiceMs / 1000)
            return fail(
                ErrorKind::BadInput,
                "The page shows up to {} consumers or workers, and a service_ms from {}. weirctl "
                "simulate --scenario takes more.",
                maxConsumers, minServiceMs);
    }
    return {};
}

void Player::restart(const Scenario &scenario)
{
    m_run = LiveRun(scenario);
    emit restarted();
    emit scenarioChanged();
    emit figuresDue();
    emit chartsDue();
}

void Player::apply(const std::function<void(LiveRun &)> &action)
{
    const Scenario before = scenario();
    action(m_run);
    if (scenario() != before)
        emit scenarioChanged();
    emit figuresDue();
}

void Player::setPaused(bool isPaused)
{
    m_isPaused = isPaused;
    emit figuresDue();
}

void Player::setShown(bool isShown)
{
    m_sinceFrame.start();
    isShown ? m_timer.start() : m_timer.stop();
}

void Player::playFrame(double realSeconds)
{
    constexpr int framesPerReading = 15;
    m_sinceFrame.start();
    if (!m_isPaused)
        m_run.advance(realSeconds * m_speed);
    emit framePlayed(realSeconds);
    if (++m_frames % framesPerReading == 0)
        emit figuresDue();
    else if (m_frames % (2 * framesPerReading) == framesPerReading / 2)
        emit chartsDue();
}

} // namespace weir::ui
