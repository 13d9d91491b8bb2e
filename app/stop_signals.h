#pragma once

#include "core/support/threads/worker.h"

#include <memory>
#include <optional>

// How the system asks a program to stop or to reload. A process has one of each class at most.
namespace weir::app {

/// Turns Ctrl+C and SIGTERM, or on Windows the event Weir.Stop.PID, into a stop request. A second
/// Ctrl+C ends the process at once. Also keeps a closed pipe and a file size limit from killing it.
class SignalStop
{
public:
    SignalStop();

    std::stop_token token() const { return m_source.get_token(); }

private:
    std::stop_source m_source;
    std::optional<Worker> m_worker;
};

/// Takes SIGHUP, or on Windows the event Weir.Reload.PID, for a request to reload. If SIGHUP comes
/// with the loss of the terminal, the program is to end, as it would have without this, or to go on
/// unchanged under nohup.
class ReloadSignals
{
public:
    enum class Request { None, Reload, End };

    ReloadSignals();
    /// After `End` it lets the signal end the process, since nobody is left to report to.
    ~ReloadSignals();

    /// Call often. Several signals since the last call are one request.
    Request take();

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace weir::app
