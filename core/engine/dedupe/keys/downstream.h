#pragma once

#include "core/project/project.h"

#include <map>

namespace weir::keys {

/// How a stage's messages get to an entity.
enum class Bodies { Unchanged, MayDiffer };

/// All that the project leads to from these entities, they included, by case-folded path.
std::map<std::string, Bodies> downstreamOf(const std::vector<std::string> &entities,
                                           const project::Project &project);

} // namespace weir::keys
