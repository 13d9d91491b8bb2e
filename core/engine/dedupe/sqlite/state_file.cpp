#include "core/engine/dedupe/sqlite/state_file.h"

#include "core/engine/dedupe/sqlite/key_index.h"

namespace weir::dedupe {
namespace {

// A key has a row in `names` unless it is forgotten. That table has no index by name, since
// keeping one would cost a scattered write for each new key. KeyIndex has the rest.
constexpr std::array migrations = {
    R"(
    REPLACE INTO keys SELECT process, key, enqueued, sequence, digest, confirmed, body
        FROM journal ORDER BY id;
    DROP TABLE journal;
    ALTER TABLE keys RENAME TO unpacked_keys;
    CREATE TABLE names (id INTEGER PRIMARY KEY, process TEXT NOT NULL, key TEXT NOT NULL);
    CREATE TABLE shards (id INTEGER PRIMARY KEY, keys BLOB NOT NULL);
    CREATE TABLE journal (id INTEGER PRIMARY KEY AUTOINCREMENT, keys BLOB NOT NULL);
    CREATE TABLE folding (next_shard INTEGER NOT NULL, up_to_row INTEGER NOT NULL);
    INSERT INTO folding VALUES (0, 0);
)",
    "CREATE TABLE evidence (id INTEGER PRIMARY KEY, json TEXT NOT NULL);",
    R"(
    CREATE TABLE envelopes (id INTEGER PRIMARY KEY, envelope BLOB NOT NULL);
    CREATE TRIGGER forgetting AFTER DELETE ON names
        BEGIN DELETE FROM envelopes WHERE id = old.id; END;
    CREATE TABLE snapshots (process TEXT PRIMARY KEY, json TEXT NOT NULL);
    CREATE TABLE arrivals (
        number INTEGER PRIMARY KEY, process TEXT NOT NULL, id TEXT NOT NULL,
        first_ms INTEGER NOT NULL, last_ms INTEGER NOT NULL, sender TEXT NOT NULL,
        key_fields TEXT NOT NULL, is_snapshot INTEGER NOT NULL, size INTEGER NOT NULL,
        added INTEGER NOT NULL, changed INTEGER NOT NULL, unchanged INTEGER NOT NULL,
        deleted INTEGER NOT NULL, deletions TEXT NOT NULL, gone INTEGER NOT NULL,
        keys INTEGER NOT NULL, decided_by TEXT NOT NULL, fields BLOB NOT NULL,
        UNIQUE (process, id));
    CREATE INDEX arrivals_by_time ON arrivals (process, first_ms);
    CREATE TABLE chunks (
        id INTEGER PRIMARY KEY AUTOINCREMENT, process TEXT NOT NULL, arrival INTEGER NOT NULL,
        is_held INTEGER NOT NULL, last_ms INTEGER NOT NULL, entries BLOB NOT NULL);
    CREATE INDEX chunks_by_process ON chunks (process, is_held);
    CREATE INDEX chunks_by_arrival ON chunks (arrival, is_held);
)"};

constexpr storage::Format format{.name = "dedupe state",
                                 .applicationId = 0x57654464,
                                 .version = 4,
                                 .schema = R"(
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
                                 .cacheMegabytes = 32,
                                 .migrations = migrations};

/// The part of the migration to version 2 that SQL cannot do.
void packKeys(storage::Database &database)
{
    KeyIndex index(database);
    index.load();
    std::int64_t lastRow = database.integer("SELECT max(body) FROM unpacked_keys");
    for (storage::Rows old = database.query("SELECT * FROM unpacked_keys"); old.next();) {
        const Key key{old.bytes(0), old.bytes(1)};
        const KeyState state{{old.integer(2), old.integer(3)},
                             Digest::fromBytes(old.view(4)),
                             old.integer(5) != 0,
                             old.integer(6)};
        std::int64_t row = 0;
        if (!state.isForgotten()) {
            row = state.bodyRow != 0 ? state.bodyRow : ++lastRow;
            database.run("INSERT INTO names VALUES (?, ?, ?)", row, key.process, key.id);
        }
        PackedKey packed{KeyName::of(key)};
        packed.set(state, row);
        index.put(packed);
    }
    index.foldAll();
    database.run("DELETE FROM unpacked_keys");
}

} // namespace

Result<std::unique_ptr<storage::Database>> openStateFile(const std::string &path,
                                                         storage::Database::Check check)
{
    WEIR_ASSIGN(auto database, storage::Database::open(path, format, check));
    const auto hasUnpackedKeys = [&] { return database->integer("SELECT 1 FROM unpacked_keys"); };
    bool needsPacking = false;
    WEIR_TRY(database->read([&] { needsPacking = hasUnpackedKeys() != 0; }));
    if (needsPacking) {
        WEIR_TRY(database->write([&] {
            if (hasUnpackedKeys() != 0) // Another process may have been quicker.
                packKeys(*database);
        }));
    }
    return database;
}

std::optional<Evidence> evidenceIn(storage::Database &database)
{
    storage::Rows row = database.query("SELECT json FROM evidence");
    if (!row.next())
        return std::nullopt;
    return Evidence::fromJson(json::parse(row.view(0)).value_or(json::Node()));
}

void foldJournal(storage::Database &database)
{
    KeyIndex index(database);
    index.load();
    index.foldAll();
}

} // namespace weir::dedupe
