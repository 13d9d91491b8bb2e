#include "core/operations/deadletters/browse/block_file.h"

#include <algorithm>

namespace weir::deadletters {
namespace {

using storage::Blob;
using storage::Rows;
constexpr auto lazy = storage::Database::Durability::Lazy;

// SQLite reads a row only as far as the last column that is asked for.
constexpr storage::Format format{"dead-letter cache", 0x57444C42, 1, R"(
    CREATE TABLE scan (id INTEGER PRIMARY KEY, began INTEGER NOT NULL, complete INTEGER NOT NULL);
    CREATE TABLE blocks (last INTEGER PRIMARY KEY, first INTEGER NOT NULL, count INTEGER NOT NULL,
                         digest INTEGER NOT NULL, entries BLOB NOT NULL, causes BLOB NOT NULL);
    CREATE TABLE contents (last INTEGER PRIMARY KEY, envelopes BLOB NOT NULL, texts BLOB NOT NULL,
                           rests BLOB NOT NULL);
)", 1, 32};

constexpr const char *blocksReachingIn = R"(
    SELECT last, first, digest, entries, causes FROM blocks WHERE first <= ?2
    AND last BETWEEN ?1 AND coalesce((SELECT min(last) FROM blocks WHERE last >= ?2), ?2)
    ORDER BY last)";

} // namespace

Result<std::unique_ptr<BlockFile>> BlockFile::open(const std::string &path)
{
    auto file = std::make_unique<BlockFile>();
    file->m_path = path;
    WEIR_ASSIGN(file->m_database,
                storage::Database::open(path, format, storage::Database::Check::HeaderOnly));
    storage::Database &database = *file->m_database;
    WEIR_TRY(database.attempt([&database] { // So that it gives back the room of what is deleted.
        if (database.integer("PRAGMA auto_vacuum") != 0)
            return;
        database.run("PRAGMA auto_vacuum = FULL");
        database.run("VACUUM");
    }));
    return file;
}

Result<> BlockFile::noteScan(Timestamp began, bool isComplete)
{
    return m_database->write(
        [&] { m_database->run("REPLACE INTO scan VALUES (1, ?, ?)", toUnixMs(began), isComplete); },
        lazy);
}

void BlockFile::insert(const BlockDraft &draft)
{
    const BlockColumns<std::string> &columns = draft.columns();
    m_database->run("INSERT INTO blocks VALUES (?, ?, ?, ?, ?, ?)", draft.last(), draft.first(),
                    draft.count(), draft.digest(), Blob{columns.entries}, Blob{columns.causes});
    m_database->run("INSERT INTO contents VALUES (?, ?, ?, ?)", draft.last(),
                    Blob{columns.envelopes}, Blob{columns.texts}, Blob{columns.rests});
}

void BlockFile::erase(std::int64_t last)
{
    m_database->run("DELETE FROM blocks WHERE last = ?", last);
    m_database->run("DELETE FROM contents WHERE last = ?", last);
}

void BlockFile::rewrite(std::int64_t last, const std::function<int(std::int64_t)> &runOf)
{
    std::map<int, BlockDraft> runs;
    forEach({last, last}, Parts::All, [&](const Block &block) {
        for (const CachedLetter &letter : block.letters) {
            if (const int run = runOf(letter.sequence); run != 0)
                runs[run].add(letter, block.causes[letter.cause]);
        }
        return false;
    });
    erase(last);
    for (const auto &run : runs)
        insert(run.second);
}

Result<> BlockFile::replace(SequenceRange range, std::span<const BlockDraft> drafts)
{
    const auto update = [&] {
        std::map<std::int64_t, const BlockDraft *> missing;
        for (const BlockDraft &draft : drafts)
            missing[draft.last()] = &draft;
        std::vector<SequenceRange> stale;
        for (Rows row = m_database->query(blocksReachingIn, range.first, range.last); row.next();) {
            const auto draft = missing.find(row.integer(0));
            if (draft != missing.end() && draft->second->digest() == row.integer(2))
                missing.erase(draft);
            else
                stale.push_back({row.integer(1), row.integer(0)});
        }
        for (const SequenceRange &block : stale) {
            if (block.first >= range.first && block.last <= range.last)
                erase(block.last);
            else
                rewrite(block.last, [range](std::int64_t sequence) {
                    return int(sequence > range.last) - int(sequence < range.first);
                });
        }
        for (const auto &draft : missing)
            insert(*draft.second);
    };
    return m_database->write(update, lazy);
}

Result<> BlockFile::remove(std::span<const std::int64_t> sequences)
{
    const auto update = [&] {
        for (auto next = sequences.begin(); next != sequences.end();) {
            std::vector<std::int64_t> kept;
            forEach({*next, *next}, Parts::Entries, [&kept](const Block &block) {
                for (const CachedLetter &letter : block.letters)
                    kept.push_back(letter.sequence);
                return false;
            });
            const std::size_t count = kept.size();
            const SequenceRange block{count > 0 ? kept.front() : 0, count > 0 ? kept.back() : -1};
            do {
                if (const auto gone = std::ranges::lower_bound(kept, *next);
                    gone != kept.end() && *gone == *next)
                    kept.erase(gone);
            } while (++next != sequences.end() && block.contains(*next));
            if (kept.size() == count)
                continue;
            if (kept.empty())
                erase(block.last);
            else
                rewrite(block.last, [&kept](std::int64_t sequence) {
                    return int(std::ranges::binary_search(kept, sequence));
                });
        }
    };
    return m_database->write(update, lazy);
}

Result<std::vector<std::int64_t>> BlockFile::ends(SequenceRange range)
{
    std::vector<std::int64_t> ends;
    WEIR_TRY(m_database->read([&] {
        for (Rows row = m_database->query(
                 "SELECT last FROM blocks WHERE last BETWEEN ? AND ? ORDER BY last", range.first,
                 range.last);
             row.next();)
            ends.push_back(row.integer(0));
    }));
    return ends;
}

void BlockFile::describe(Listing &listing)
{
    if (Rows row = m_database->query("SELECT began, complete FROM scan"); row.next()) {
        listing.scanned = fromUnixMs(row.integer(0));
        listing.isComplete = row.integer(1) != 0;
    }
    listing.cached = m_database->integer("SELECT sum(count) FROM blocks");
}

void BlockFile::forEach(SequenceRange range, Parts parts,
                        const std::function<bool(const Block &)> &visit)
{
    const auto visitRow = [&](const Rows &row) {
        if (parts == Parts::Entries)
            return visit(Block::of({row.view(3), row.view(4)}));
        Rows content = m_database->query(
            parts == Parts::All ? "SELECT envelopes, texts, rests FROM contents WHERE last = ?"
                                : "SELECT envelopes, '', '' FROM contents WHERE last = ?",
            row.integer(0));
        return !content.next()
               || visit(Block::of(
                   {row.view(3), row.view(4), content.view(0), content.view(1), content.view(2)}));
    };
    Rows row = m_database->query(blocksReachingIn, range.first, range.last);
    for (bool goesOn = true; goesOn && row.next();)
        goesOn = visitRow(row);
}

} // namespace weir::deadletters
