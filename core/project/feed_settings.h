#pragma once

#include "core/project/project.h"
#include "core/project/section.h"

namespace weir::project {

/// Gives the entity that a section's `to` names, once it has been checked.
using DestinationReader = std::function<Result<std::string>(const Section &)>;

/// Adds each `[[feed]]` to a project that has its stages. `folder` holds the project file.
Result<> addFeeds(const Section &root, const std::string &folder,
                  const DestinationReader &destination, Project &project);

} // namespace weir::project
