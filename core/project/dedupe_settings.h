#pragma once

#include "core/project/project.h"
#include "core/project/section.h"

namespace weir::project {

/// All of a `[[dedupe]]` but its name and its two ends.
Result<> readDedupeSettings(const Section &section, DedupeSettings &stage);

} // namespace weir::project
