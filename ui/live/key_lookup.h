#pragma once

#include "core/engine/dedupe/keys/stage_state.h"

namespace weir::ui {

/// The way to one stage's keys. A task can take a copy to its thread, and open it there.
struct KeyLookup
{
    std::shared_ptr<const workspace::Workspace> workspace;
    std::size_t stage = 0;

    const project::DedupeSettings &settings() const
    {
        return workspace->project().dedupeStages.at(stage);
    }
    Result<dedupe::KeyBrowser> open(const std::stop_token &stop = {}) const
    {
        return keys::StageState{*workspace, settings()}.openBrowser(stop);
    }
};

} // namespace weir::ui
