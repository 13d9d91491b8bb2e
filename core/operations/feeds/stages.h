#pragma once

#include "core/engine/team/crew.h"
#include "core/project/workspace/workspace.h"

namespace weir::feeds {

/// The project's stages that are the first to get what is sent to the entity.
std::vector<project::DedupeSettings> stagesFedBy(const std::string &entity,
                                                 const project::Project &project);
/// The same, of the engines' stages too. It waits on the disk.
std::vector<project::DedupeSettings> stagesFedBy(const std::string &entity,
                                                 const workspace::Workspace &workspace,
                                                 const team::Crew &crew);

} // namespace weir::feeds
