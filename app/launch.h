#pragma once

#include "core/project/workspace/workspace.h"
#include "core/support/threads/worker.h"

#include <optional>

namespace CLI {
class App;
}

// What both programs do before their real work.
namespace weir::app {

enum ExitStatus { Done = 0, Failed = 1, BadUsage = 2 };

void addGlobalOptions(CLI::App &parser, workspace::Choices &choices);
/// Gives the exit status if the program is to end here: after help, the version or a mistake.
std::optional<int> parseArguments(CLI::App &parser, int argc, char **argv);

/// Prints the error and gives its exit status.
int report(const Error &error);

/// Turns Ctrl+C and SIGTERM into a stop request; a second one ends the process at once.
/// Also keeps a closed pipe and a file size limit from killing it.
class SignalStop
{
public:
    /// A process has one at most.
    SignalStop();

    std::stop_token token() const { return m_source.get_token(); }

private:
    std::stop_source m_source;
    std::optional<Worker> m_worker;
};

/// Takes SIGHUP for a request to reload, unless it comes with the loss of the terminal. Then the
/// program is to end, as it would have without this, or to go on unchanged under nohup.
class Hangups
{
public:
    enum class Request { None, Reload, End };

    /// A process has one at most.
    Hangups();
    /// After `End` it lets the signal end the process, since nobody is left to report to.
    ~Hangups();

    /// Call often. Several signals since the last call are one request.
    Request take();

private:
    bool m_wasIgnored;
    bool m_hasTerminal;
    bool m_endsProcess = false;
    std::optional<SteadyClock::time_point> m_signalledAt;
    std::optional<SteadyClock::time_point> m_terminalLostAt;
};

} // namespace weir::app
