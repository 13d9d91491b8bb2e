#pragma once

#include "core/dedupe/key_browser.h"
#include "core/workspace/workspace.h"

namespace weir::ui {

/// The way to one stage's keys. A job can take a copy to its thread, and open it there.
struct KeyLookup
{
    std::shared_ptr<const workspace::Workspace> workspace;
    std::size_t stage = 0;

    const project::DedupeSettings &settings() const
    {
        return workspace->project().dedupeStages.at(stage);
    }
    Result<dedupe::KeyBrowser> open() const
    {
        return workspace->statePath(settings().name).and_then(dedupe::KeyBrowser::open);
    }
};

} // namespace weir::ui
