#pragma once

#include "core/engine/dedupe/keys/key_access.h"

namespace weir::ui {

/// The way to one stage's keys. A task can take a copy to its thread, and open it there.
struct KeyLookup
{
    std::shared_ptr<const workspace::Workspace> workspace;
    project::DedupeSettings stage;
    team::Crew crew; ///< Without engines, it leads to this desk's own state.

    Result<keys::KeyAccess> open(const std::stop_token &stop) const
    {
        return keys::reachKeys(*workspace, crew, stage, stop);
    }
};

} // namespace weir::ui
