#pragma once

#include "ui/pages/entities/entity_dialogs.h"

namespace weir::ui {

/// Asks which active messages are to be moved or purged, finds them, and opens the job's preview.
void askToTake(const EditContext &editContext, const std::string &entity, bool moves);

} // namespace weir::ui
