#pragma once

#include "core/engine/stage/stage.h"
#include "core/project/project.h"

namespace weir::engine {

std::unique_ptr<Stage> makeDedupeStage(const project::DedupeSettings &settings);

} // namespace weir::engine
