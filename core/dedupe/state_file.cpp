#include "core/dedupe/state_file.h"

namespace weir::dedupe {
namespace {

// Updating scattered keys in place would write a page for each message. So a batch appends to the
// journal, where the last row for a key overrides its row in `keys`, and the journal is folded in
// key order now and then.
constexpr storage::Format format{"dedupe state", 0x57654464, 1, R"(
    CREATE TABLE comparison (signature TEXT NOT NULL, generation INTEGER NOT NULL);
    INSERT INTO comparison VALUES ('', 0);
    CREATE TABLE keys (
        process TEXT NOT NULL, key TEXT NOT NULL, enqueued INTEGER NOT NULL,
        sequence INTEGER NOT NULL, digest BLOB NOT NULL, confirmed INTEGER NOT NULL,
        body INTEGER NOT NULL, PRIMARY KEY (process, key)) WITHOUT ROWID;
    CREATE TABLE journal (
        id INTEGER PRIMARY KEY,
        process TEXT NOT NULL, key TEXT NOT NULL, enqueued INTEGER NOT NULL,
        sequence INTEGER NOT NULL, digest BLOB NOT NULL, confirmed INTEGER NOT NULL,
        body INTEGER NOT NULL);
    CREATE TABLE bodies (
        id INTEGER PRIMARY KEY, changed INTEGER NOT NULL, content BLOB NOT NULL, previous BLOB);
)",
                                 32};

} // namespace

Result<std::unique_ptr<storage::Database>> openStateFile(const std::string &path,
                                                         storage::Database::Check check)
{
    return storage::Database::open(path, format, check);
}

void foldJournal(storage::Database &database)
{
    if (database.integer("SELECT 1 FROM journal") == 0)
        return;
    database.run(
        "REPLACE INTO keys SELECT process, key, enqueued, sequence, digest, confirmed, body"
        " FROM journal ORDER BY process, key, id");
    database.run("DELETE FROM journal");
}

} // namespace weir::dedupe
