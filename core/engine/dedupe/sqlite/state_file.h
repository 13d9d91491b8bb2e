#pragma once

#include "core/engine/dedupe/evidence.h"
#include "core/support/storage/database.h"

// The format that the stage's store and the key browser share.
namespace weir::dedupe {

Result<std::unique_ptr<storage::Database>> openStateFile(const std::string &path,
                                                         storage::Database::Check check);

/// Empty if none was saved. Call it inside a transaction.
std::optional<Evidence> evidenceIn(storage::Database &database);

/// Moves the whole journal into the shards. Call it inside a write, while no engine has the file.
void foldJournal(storage::Database &database);

} // namespace weir::dedupe
