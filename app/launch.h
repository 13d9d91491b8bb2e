#pragma once

#include "core/project/workspace/workspace.h"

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

} // namespace weir::app
