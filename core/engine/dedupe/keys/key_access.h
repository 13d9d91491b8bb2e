#pragma once

#include "core/engine/dedupe/key_browser.h"
#include "core/engine/team/crew.h"

// Which state is a stage's, seen from a desk. An engine, an export and an import use a StageState,
// which is always their own. Stages of two projects are the same if they read the same input.
namespace weir::keys {

struct KeyAccess
{
    project::DedupeSettings settings; ///< As whoever has the state runs the stage.
    dedupe::KeyBrowser browser;
    std::optional<team::EngineReport> engine; ///< Set if the browser asks it.
    /// It is this folder's, and older than the bus's record of who has run the stage.
    bool predatesHistory = false;

    /// "this data folder", "the table weirkeys", or an engine.
    std::string origin() const;
};

/// The dedupe stages of the engines and of the project, each once. It waits on the disk.
std::vector<project::DedupeSettings> stagesInSight(const workspace::Workspace &workspace,
                                                   const team::Crew &crew);

/// The project's table if it can be reached, or else the engine that runs the stage from another
/// folder, or else this folder. Fails as `team::unanswered` if another engine ran the stage last.
Result<KeyAccess> reachKeys(const workspace::Workspace &workspace, const team::Crew &crew,
                            const project::DedupeSettings &stage, const std::stop_token &stop);

} // namespace weir::keys
