#pragma once

#include "core/engine/dedupe/snapshot.h"
#include "core/engine/dedupe/state_store.h"
#include "core/project/project.h"

namespace weir::ledger {

/// Writes a stage's ledger, which has its tables in the stage's SQLite file whichever store has
/// the keys. One thread at a time.
class Recorder
{
public:
    static Result<std::unique_ptr<Recorder>> open(const std::string &statePath,
                                                  const project::DedupeSettings &settings);
    virtual ~Recorder() = default;

    /// For `StateStore::Options::afterJudging`. Without a database it writes through its own.
    virtual Result<> record(std::span<const dedupe::Case> batch, storage::Database *database) = 0;
    /// What has become of a process's newest snapshot, perhaps at another engine. Earlier ones that
    /// were arriving or held are overtaken. It is called often with no news.
    virtual Result<> note(const dedupe::Snapshot &snapshot) = 0;
    /// The keys that a held snapshot would delete, in place of any that were noted before.
    virtual Result<> noteHeld(const dedupe::Snapshot &snapshot,
                              std::span<const std::string> keys) = 0;
    /// Removes some of what is too old. Called about twice a minute.
    virtual Result<> prune() = 0;
};

} // namespace weir::ledger
