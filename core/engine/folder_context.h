#pragma once

#include "core/engine/metrics/folder_status.h"
#include "core/project/workspace/workspace.h"

namespace weir::engine {

/// A watched folder's line to its engine. Any thread may use it.
struct FolderContext
{
    const workspace::Workspace &workspace;
    const project::FeedSettings &settings;
    /// The engine is not paused, and is running the stage that reads the feed, if there is one.
    std::function<bool()> maySend;
    std::function<bool()> haveStagesFinished;
    /// An earlier sighting of an empty input is then void.
    std::function<void()> noteSent;
    Guarded<metrics::FolderStatus> status;
};

} // namespace weir::engine
