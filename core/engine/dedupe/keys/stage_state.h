#pragma once

#include "core/engine/dedupe/key_browser.h"
#include "core/engine/dedupe/state_store.h"
#include "core/project/workspace/workspace.h"

namespace weir::keys {

/// The way to a stage's state on the workspace's bus, in whichever store the project names.
struct StageState
{
    const workspace::Workspace &workspace;
    const project::DedupeSettings &settings;

    Result<std::unique_ptr<dedupe::StateStore>>
    openStore(std::optional<std::uint64_t> seedIfEmpty = {},
              const dedupe::StateStore::AfterJudging &afterJudging = {}) const;
    Result<dedupe::KeyBrowser> openBrowser(const std::stop_token &stop = {}) const;

    /// "SQLite", or the table and the input.
    std::string storeName() const;
    /// When an engine last started or stopped the stage from this data folder, or it was imported.
    std::optional<Timestamp> lastUsedHere() const;
    /// Fails if the stage has run on another store since this one got its keys, as those would then
    /// hold back changes. Otherwise it does as `markAsCurrent`.
    Result<> checkIsCurrent() const;
    /// Fails unless an export from that store, at that time, brings this one up to date.
    Result<> checkCanFollow(const std::string &store, Timestamp exported) const;
    /// Notes that the stage is using this store now.
    Result<> markAsCurrent() const;
};

} // namespace weir::keys
