#pragma once

#include "core/bus/batcher.h"
#include "core/engine/metrics/snapshot.h"
#include "core/engine/stage/tuning.h"
#include "core/support/threads/guarded.h"

#include <atomic>

namespace weir::workspace {
class Workspace;
}

namespace weir::engine {

/// A stage goes on without an answer to a peek after this long.
constexpr Milliseconds peekTimeout = std::chrono::seconds(10);

using bus::Step, bus::StepObserver;

/// What an engine and all its stages share.
struct Controls
{
    std::atomic<bool> paused = false;
    /// Rises whenever any stage receives or settles, so an older sighting of an empty input is
    /// void.
    std::atomic<std::uint64_t> activity = 1;
    Guarded<bool> hasChanged; ///< For `Engine::waitForChange`.
    bool detectsIdle = false;
    Guarded<bool> awaitsTeam; ///< The stages start once it is known what keeps them back.
    StepObserver observer;
};

/// The condition of a stage's problem while it stands by.
constexpr const char *standingBy = "weir:standing-by";

/// What keeps a stage back, by its team's word.
struct Hold
{
    std::string pausedBy;
    std::string standsByFor;

    bool isOn() const { return !pausedBy.empty() || !standsByFor.empty(); }
    bool operator==(const Hold &) const = default;
};

/// A stage's line to its engine. The stage's thread writes to it, and any thread may read.
class StageContext
{
public:
    StageContext(const metrics::StageStatus &status, const Tuning &tuning, Controls &controls);

    Guarded<metrics::StageStatus> &status() { return m_status; }
    const Guarded<metrics::StageStatus> &status() const { return m_status; }
    bool isIdle() const { return m_emptyAtActivity == m_controls.activity; }
    Tuning tuning() const { return m_tuning.copy(); }
    void tune(const std::function<void(Tuning &)> &change) { m_tuning.update(change); }
    Hold hold() const { return m_hold.copy(); }
    void setHold(const Hold &hold);
    /// The controls have changed.
    void wake()
    {
        m_tuning.update([](const Tuning &) {});
    }

    void setStop(std::stop_token stop) { m_stop = std::move(stop); }
    const std::stop_token &stop() const { return m_stop; }
    bool isPaused() const { return m_controls.paused || m_isHeld || tuning().paused; }
    /// Or until the cause changes.
    void waitWhilePaused(const Hold &cause);
    /// Time to finish what is in hand and let go of the rest.
    bool shouldYield() const { return m_stop.stop_requested() || m_obstacle || isPaused(); }
    /// The stage yields, and then waits for this to pass. Only its own thread may call these two.
    void stepAside(Error obstacle) { m_obstacle = std::move(obstacle); }
    std::optional<Error> takeObstacle() { return std::exchange(m_obstacle, {}); }
    /// A run that is to end by itself cannot wait for an operator.
    bool mayWait() const { return !m_controls.detectsIdle; }
    /// Without a reason it is running again.
    void noteWaiting(const std::optional<Error> &reason);
    void noteResending(std::string why);
    /// It stands until the topic gets another text, or an empty one. Any thread may call it.
    void warn(const std::string &topic, const std::string &text);
    Result<> reached(Step step) const;

    void noteReceipt();
    void noteSettlement();
    void noteInDoubt(std::int64_t messages);
    std::uint64_t settlements() const { return m_settlements; }
    /// `look` fails if outputs have not arrived.
    void addOutputCheck(std::function<Result<>()> look, Milliseconds interval);
    void clearOutputChecks() { m_outputChecks.clear(); }
    /// Call often. If anything was settled since, it looks when that is due, or now, and steps
    /// aside.
    Result<> checkOutputs(bool isUrgent = false);

    /// Call when nothing is in hand. A peek also sees the messages that others hold locked.
    Result<> lookForIdle(bus::Receiver &receiver);

private:
    struct OutputCheck
    {
        std::function<Result<>()> look;
        Milliseconds interval;
        std::uint64_t settlements = 0;
        SteadyClock::time_point due;
    };

    Controls &m_controls;
    std::stop_token m_stop;
    Guarded<metrics::StageStatus> m_status;
    Guarded<Tuning> m_tuning;
    Guarded<Hold> m_hold;
    std::atomic<bool> m_isHeld = false;
    std::atomic<std::uint64_t> m_emptyAtActivity = 0;
    std::uint64_t m_settlements = 0;
    int m_looksSinceReceipt = 0;
    std::optional<Error> m_obstacle;
    std::vector<OutputCheck> m_outputChecks;
};

/// One unit of work on the bus. Everything but its construction happens on its own thread.
class Stage
{
public:
    virtual ~Stage() = default;

    virtual bus::Route::Ends ends() const = 0;
    /// Opens its state.
    virtual Result<> prepare(const workspace::Workspace &workspace) = 0;
    /// Before each connection, so that no message is taken while remote state is out of reach.
    virtual Result<> reachState(const workspace::Workspace &) { return {}; }
    /// Works until the context says to yield, or until something fails.
    virtual Result<> serve(bus::Route &route, StageContext &context) = 0;
    /// Some of its outputs may have been lost since it last served.
    virtual Result<> doubtOutputs(StageContext &, const std::string &) { return {}; }
};

} // namespace weir::engine
