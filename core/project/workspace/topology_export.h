#pragma once

#include "core/support/result.h"

#include <stop_token>
#include <vector>

namespace weir::workspace {

class Workspace;

struct TopologyExport
{
    std::int64_t entities = 0;
    std::vector<std::string> notes; ///< On what a project file cannot say.
};

/// Writes the bus's entities as a project file, in place of any that is there. It blocks.
Result<TopologyExport> exportTopology(const Workspace &workspace, const std::string &file,
                                      const std::stop_token &stop);

} // namespace weir::workspace
