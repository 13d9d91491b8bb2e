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

} // namespace weir::app
