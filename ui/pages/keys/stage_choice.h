#pragma once

#include "core/project/project.h"

class QComboBox;

namespace weir::ui {

class Console;

/// Lists the dedupe stages of the project and of the bus's engines, and gives them in that order.
/// Unless the user's choice is kept, it selects the first of a chosen project, or else of an
/// engine.
std::vector<project::DedupeSettings> listDedupeStages(QComboBox &box, const Console &console,
                                                      bool keepsChoice);

} // namespace weir::ui
