#pragma once

#include "ui/live/console.h"
#include "ui/theme/theme.h"

namespace weir::ui {

/// A stage's state in a word or two, with its colour, on the engines that are on show.
std::pair<QString, Ink> describeStage(const Console &console, const std::string &stage);
/// "by ops@feeds-1 at 02:14", from a stage's `pausedBy`.
QString pauseText(const std::string &pausedBy);
/// Local time to the minute, with its date unless it is today.
QString momentText(Timestamp time);
/// "vm", or "vm, e1" where hosts repeat. Short enough for a pill or a chooser.
QString engineText(const Console &console, const team::EngineReport &engine);

} // namespace weir::ui
