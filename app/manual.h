#pragma once

#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
}

// The man pages and the shells' completions come from the parser, so that they cannot drift.
namespace weir::app {

/// The commands and options that may follow this command.
std::vector<std::string> wordsAfter(const CLI::App &command);

/// Answers `--man-page`, and `--complete` with the words typed so far. Empty for other arguments.
std::optional<std::string> manualFor(const CLI::App &parser,
                                     const std::vector<std::string> &arguments);

} // namespace weir::app
