#include "core/support/storage/file_lock.h"

#include "core/support/os/files.h"
#include "core/support/storage/folder.h"

#include <SQLiteCpp/Database.h>
#include <sqlite3.h>

namespace weir::storage {

// Two contenders can block each other for an instant; a short wait lets one of them win.
constexpr int contentionMs = 20;

FileLock::FileLock(const std::string &path)
    : m_file(std::make_unique<SQLite::Database>(
        os::extendedPath(path), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE, contentionMs))
{
    m_file->exec("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
}

FileLock::~FileLock() = default;

Result<std::unique_ptr<FileLock>> FileLock::tryAcquire(const std::string &path)
{
    WEIR_TRY(makeFolderFor(path));
    try {
        return std::unique_ptr<FileLock>(new FileLock(path));
    } catch (const SQLite::Exception &exception) {
        if (exception.getErrorCode() == SQLITE_BUSY)
            return nullptr;
        return fail(ErrorKind::Storage, "Cannot lock {}: {}.", path, exception.what());
    }
}

Result<std::unique_ptr<FileLock>> lockStageState(const std::string &statePath)
{
    WEIR_ASSIGN(auto lock, FileLock::tryAcquire(statePath + ".lock"));
    if (!lock)
        return fail(
            ErrorKind::Storage,
            "Another engine is running this stage on this data folder already. Stop it first.");
    return lock;
}

} // namespace weir::storage
