#pragma once

#include "core/base/guarded.h"
#include "core/bus/route.h"
#include "core/engine/tuning.h"
#include "core/metrics/snapshot.h"

#include <atomic>

namespace weir::workspace {
class Workspace;
}

namespace weir::engine {

/// The steps of a batch, in order.
enum class Step { Received, Stored, Sent, Acknowledged, CommitSent, Committed, Confirmed };

/// Called on the stage's thread after each step. An error is the stage's own from there on,
/// which is how the fault tests strike at an exact moment.
using StepObserver = std::function<Result<>(Step)>;

/// What an engine and all its stages share.
struct Controls
{
    std::atomic<bool> paused = false;
    /// Rises whenever any stage receives or settles, so an older sighting of an empty input is
    /// void.
    std::atomic<std::uint64_t> activity = 1;
    bool watchesForIdle = false;
    StepObserver observer;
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
    void tune(const Tuning &tuning);

    void setStop(std::stop_token stop) { m_stop = std::move(stop); }
    const std::stop_token &stop() const { return m_stop; }
    bool isPaused() const { return m_controls.paused || tuning().paused; }
    /// Time to finish what is in hand and let go of the rest.
    bool shouldYield() const { return m_stop.stop_requested() || isPaused(); }
    Result<> reached(Step step) const;

    void noteReceipt();
    void noteSettlement();
    void noteDoubts(std::int64_t messages);
    std::uint64_t settlements() const { return m_settlements; }
    /// Call when nothing is in hand. A peek also sees the messages that others hold locked.
    Result<> lookForIdle(bus::Receiver &receiver);

private:
    Controls &m_controls;
    std::stop_token m_stop;
    Guarded<metrics::StageStatus> m_status;
    Guarded<Tuning> m_tuning;
    std::atomic<std::uint64_t> m_emptyAtActivity = 0;
    std::uint64_t m_settlements = 0;
    int m_looksSinceReceipt = 0;
};

/// One unit of work on the bus. Everything but its construction happens on its own thread.
class Stage
{
public:
    virtual ~Stage() = default;

    virtual bus::Route::Ends ends() const = 0;
    /// Opens its state. A failure is final.
    virtual Result<> prepare(const workspace::Workspace &workspace) = 0;
    /// Before each connection, so that no message is taken while remote state is out of reach.
    virtual Result<> reachState(const workspace::Workspace &) { return {}; }
    /// Works until the context says to yield, or until something fails.
    virtual Result<> serve(bus::Route &route, StageContext &context) = 0;
};

} // namespace weir::engine
