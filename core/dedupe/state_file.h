#pragma once

#include "core/storage/database.h"

// The format that the stage's store and the key browser share.
namespace weir::dedupe {

Result<std::unique_ptr<storage::Database>> openStateFile(const std::string &path,
                                                         storage::Database::Check check);

/// Moves the journal into the table of keys. Call it inside a write.
void foldJournal(storage::Database &database);

} // namespace weir::dedupe
