#pragma once

#include "core/engine/metrics/snapshot.h"
#include "ui/theme/theme.h"

namespace weir::ui {

/// A stage's state in a word, with its colour. Without a status it has not been started.
std::pair<QString, Ink> describeStage(const metrics::StageStatus *status);

} // namespace weir::ui
