#include "core/support/storage/database.h"

#include "core/support/os/files.h"
#include "core/support/storage/folder.h"
#include "core/support/time.h"

#include <QFileInfo>
#include <sqlite3.h>

namespace weir::storage {
namespace {

constexpr int busyTimeoutMs = 10'000;
// Reading a whole file takes about a second for each GiB. In a larger one than this, damage is
// reported when a statement meets it.
constexpr qint64 largestFileChecked = 256 << 20;

Failure describe(const SQLite::Exception &exception, const char *name, const std::string &path)
{
    switch (exception.getErrorCode() & 0xFF) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        return fail(ErrorKind::Storage,
                    "The {} in {} is damaged ({}). Restore it from a backup, or move it away to "
                    "start afresh.",
                    name, path, exception.what());
    case SQLITE_FULL:
    case SQLITE_IOERR:
        return fail(ErrorKind::Storage,
                    "Cannot write the {} in {}: the disk is full or failing ({}). Nothing was "
                    "lost; free some space and start again.",
                    name, path, exception.what());
    case SQLITE_BUSY:
        return fail(ErrorKind::Transient, "Another process keeps the {} in {} locked.", name, path);
    default:
        return fail(ErrorKind::Storage, "Cannot use the {} in {}: {}.", name, path,
                    exception.what());
    }
}

void setCheckpointOnClose(SQLite::Database &database, bool enabled)
{
    sqlite3_db_config(database.getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, int(!enabled),
                      nullptr);
}

} // namespace

Database::Database(const std::string &path, const Format &format)
    : m_format(format),
      m_database(os::extendedPath(path),
                 SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE | SQLite::OPEN_NOMUTEX, busyTimeoutMs)
{}

Result<std::unique_ptr<Database>> Database::open(const std::string &path, const Format &format,
                                                 Check check)
{
    WEIR_TRY(makeFolderFor(path));
    try {
        const bool hasLog = QFileInfo::exists(QString::fromStdString(path + "-wal"));
        std::unique_ptr<Database> database(new Database(path, format));
        // Closing would otherwise fold a crashed writer's log into a file that we refuse.
        setCheckpointOnClose(database->m_database, !hasLog);
        WEIR_TRY(database->verify(check));
        setCheckpointOnClose(database->m_database, true);
        WEIR_TRY(database->prepareForUse());
        return database;
    } catch (const SQLite::Exception &exception) {
        return describe(exception, format.name, path);
    }
}

Result<> Database::verify(Check check)
{
    if (integer("SELECT count(*) FROM sqlite_master") == 0 && integer("PRAGMA user_version") == 0)
        return {};

    const std::string &path = m_database.getFilename();
    const std::int64_t version = integer("PRAGMA user_version");
    if (integer("PRAGMA application_id") != m_format.applicationId || version < 1)
        return fail(ErrorKind::Storage, "{} is not Weir's {}. It was left untouched.", path,
                    m_format.name);
    if (version > m_format.version)
        return fail(ErrorKind::Storage,
                    "The {} in {} was written by a newer Weir (format version {}; this one reads "
                    "up to {}). It was left untouched; upgrade Weir to use it.",
                    m_format.name, path, version, m_format.version);

    if (check == Check::WholeFile
        && QFileInfo(QString::fromStdString(path)).size() <= largestFileChecked
        && m_database.execAndGet("PRAGMA quick_check(1)").getString() != "ok")
        throw SQLite::Exception("its pages are inconsistent", SQLITE_CORRUPT);
    return {};
}

Result<> Database::prepareForUse()
{
    m_database.exec(fmt::format("PRAGMA page_size = {}", m_format.pageKilobytes << 10));
    // When two connections switch a new file at once, SQLite fails one instead of making it wait.
    const auto deadline = SteadyClock::now() + Milliseconds(busyTimeoutMs);
    while (m_database.tryExec("PRAGMA journal_mode = WAL") == SQLITE_BUSY
           && SteadyClock::now() < deadline)
        sqlite3_sleep(10);
    m_database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                    "PRAGMA secure_delete = FAST;"
                    "PRAGMA journal_size_limit = 33554432");
    constexpr int checkpointKilobytes = 16'000;
    m_database.exec(fmt::format("PRAGMA wal_autocheckpoint = {}",
                                checkpointKilobytes / m_format.pageKilobytes));
    m_database.exec(fmt::format("PRAGMA cache_size = -{}", m_format.cacheMegabytes << 10));
    return migrate();
}

Result<> Database::migrate()
{
    const std::int64_t found = integer("PRAGMA user_version");
    if (found == m_format.version)
        return {};
    if (found > 0) {
        const std::string copy = fmt::format("{}.v{}.backup", m_database.getFilename(), found);
        WEIR_TRY(attempt([&] { m_database.backup(copy.c_str(), SQLite::Database::Save); }));
    }
    return write([&] {
        // Another process may have got the write lock first.
        const std::int64_t version = integer("PRAGMA user_version");
        if (version == 0)
            m_database.exec(m_format.schema);
        for (const char *statements :
             m_format.migrations.subspan(std::max<std::int64_t>(version, 1) - 1))
            m_database.exec(statements);
        m_database.exec(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                                    m_format.applicationId, m_format.version));
    });
}

void Database::setDurability(Durability durability)
{
    if (durability == m_durability)
        return;
    m_database.exec(durability == Durability::Synced ? "PRAGMA synchronous = FULL"
                                                     : "PRAGMA synchronous = NORMAL");
    m_durability = durability;
}

Failure Database::abandon(const SQLite::Exception &exception)
{
    m_database.tryExec("ROLLBACK");
    return describe(exception, m_format.name, m_database.getFilename());
}

void Database::bind(SQLite::Statement &statement, int index, std::int64_t value)
{
    statement.bind(index, value);
}

void Database::bind(SQLite::Statement &statement, int index, const std::string &text)
{
    statement.bindNoCopy(index, text);
}

void Database::bind(SQLite::Statement &statement, int index, Blob blob)
{
    // A null pointer would bind NULL rather than an empty blob.
    const void *data = blob.bytes.empty() ? "" : blob.bytes.data();
    statement.bindNoCopy(index, data, int(blob.bytes.size()));
}

} // namespace weir::storage
