#pragma once

#include "core/support/result.h"

#include <memory>

namespace SQLite {
class Database;
}

namespace weir::storage {

/// An exclusive lock that the operating system frees when its holder dies.
///
/// It is SQLite's lock on an empty file. Unlike a file that names a process, it can never be
/// stale, and it can be taken on a full disk.
class FileLock
{
public:
    /// Gives null if someone else, in any process, holds it.
    static Result<std::unique_ptr<FileLock>> tryAcquire(const std::string &path);
    ~FileLock();

private:
    explicit FileLock(const std::string &path);

    std::unique_ptr<SQLite::Database> m_file;
};

/// Fails if another engine has the stage whose state is in this file.
Result<std::unique_ptr<FileLock>> lockStageState(const std::string &statePath);

} // namespace weir::storage
