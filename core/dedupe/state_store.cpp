#include "core/dedupe/state_store.h"

#include "core/dedupe/state_file.h"
#include "core/storage/file_lock.h"

#include <algorithm>
#include <unordered_set>

namespace weir::dedupe {

using storage::Blob;
using storage::Database;

StateStore::StateStore(Options options) : m_options(std::move(options)) {}

StateStore::~StateStore() = default;

Result<std::unique_ptr<StateStore>> StateStore::open(const std::string &path,
                                                     const Options &options)
{
    std::unique_ptr<StateStore> store(new StateStore(options));
    WEIR_ASSIGN(store->m_lock, storage::lockStageState(path));
    WEIR_ASSIGN(store->m_database, openStateFile(path, Database::Check::WholeFile));

    Database &database = *store->m_database;
    WEIR_TRY(database.write([&] {
        database.run("UPDATE comparison SET signature = ?1, generation = generation + 1 WHERE "
                     "signature <> ?1",
                     options.comparison);
        store->m_generation = database.integer("SELECT generation FROM comparison");
        store->catchUp();
    }));
    return store;
}

Result<> StateStore::judge(std::span<Case> batch)
{
    WEIR_TRY(m_health);
    return m_health = m_database->write([&] {
        catchUp();
        foldSome(3 * batch.size()); // A message adds two rows at most.
        std::unordered_set<Key, KeyHash> forwarded;
        for (Case &current : batch) {
            KeyState state = load(current.key);
            if (!current.mayBeStale)
                state.position = current.position;
            const bool contentIsNew = state.content != current.content;
            current.verdict = dedupe::judge(state, current.position, current.content,
                                            forwarded.contains(current.key));
            if (current.verdict == Verdict::Stale)
                continue;
            if (goesOutAsChanged(current.verdict))
                forwarded.insert(current.key);
            if (contentIsNew)
                saveBody(current, state);
            save(current.key, state);
        }
    });
}

// Losing this write to a power cut only forwards some content once more, so it need not be synced.
Result<> StateStore::confirm(std::span<const Case> batch)
{
    if (!m_health || std::ranges::none_of(batch, goesOutAsChanged, &Case::verdict))
        return m_health;
    const auto statements = [&] {
        catchUp();
        for (const Case &done : batch) {
            KeyState state = goesOutAsChanged(done.verdict) ? load(done.key) : KeyState();
            if (!state.isForgotten() && !std::exchange(state.confirmed, true))
                save(done.key, state);
        }
    };
    return m_health = m_database->write(statements, Database::Durability::Lazy);
}

// The data version moves when another connection has written, as one does to forget a key.
void StateStore::catchUp()
{
    const std::int64_t version = m_database->integer("PRAGMA data_version");
    if (std::exchange(m_dataVersion, version) == version)
        return;
    foldJournal(*m_database);
    m_journal.clear();
    m_toFold.clear();
    m_lastRow = m_foldsUpToRow = 0;
}

// Folding a long journal at once would stall the stage for a second or more. So each batch folds
// the next few keys, and the old rows go once all have had their turn.
void StateStore::foldSome(std::size_t count)
{
    if (m_toFold.empty()) {
        if (std::size_t(m_lastRow - m_foldsUpToRow) < m_options.journalLimit)
            return;
        m_foldsUpToRow = m_lastRow;
        for (const Journal::value_type &entry : m_journal)
            m_toFold.push_back(&entry);
        std::ranges::sort(m_toFold, std::greater(), [](const auto *entry) {
            return std::tie(entry->first.process, entry->first.id);
        });
    }
    for (; count > 0 && !m_toFold.empty(); --count, m_toFold.pop_back()) {
        const auto &[key, recent] = *m_toFold.back();
        if (recent.row > m_foldsUpToRow)
            continue; // A row that stays overrides it anyway.
        const KeyState &state = recent.state;
        m_database->run("REPLACE INTO keys VALUES (?, ?, ?, ?, ?, ?, ?)", key.process, key.id,
                        state.position.enqueuedMs, state.position.sequence,
                        Blob{state.content.view()}, int(state.confirmed), state.bodyRow);
        m_journal.erase(m_journal.find(key));
    }
    if (m_toFold.empty())
        m_database->run("DELETE FROM journal WHERE id <= ?", m_foldsUpToRow);
}

KeyState StateStore::load(const Key &key)
{
    if (const auto recent = m_journal.find(key); recent != m_journal.end())
        return recent->second.state;
    storage::Rows row = m_database->query("SELECT enqueued, sequence, digest, confirmed, body FROM "
                                          "keys WHERE process = ? AND key = ?",
                                          key.process, key.id);
    if (!row.next())
        return {};
    return {{row.integer(0), row.integer(1)},
            Digest::fromBytes(row.bytes(2)),
            row.integer(3) != 0,
            row.integer(4)};
}

void StateStore::save(const Key &key, const KeyState &state)
{
    m_database->run("INSERT INTO journal VALUES (?, ?, ?, ?, ?, ?, ?, ?)", ++m_lastRow, key.process,
                    key.id, state.position.enqueuedMs, state.position.sequence,
                    Blob{state.content.view()}, int(state.confirmed), state.bodyRow);
    m_journal.insert_or_assign(key, Recent{state, m_lastRow});
}

void StateStore::saveBody(Case &change, KeyState &state)
{
    const std::int64_t changed = change.position.enqueuedMs;
    if (!m_options.keepBodies) {
        if (state.bodyRow != 0)
            m_database->run("DELETE FROM bodies WHERE id = ?", std::exchange(state.bodyRow, 0));
    } else if (state.bodyRow == 0) {
        m_database->run("INSERT INTO bodies VALUES (NULL, ?, ?, NULL)", changed, Blob{change.body});
        state.bodyRow = m_database->lastRowId();
    } else {
        if (auto row = m_database->query("SELECT content FROM bodies WHERE id = ?", state.bodyRow);
            row.next())
            change.previousBody = row.bytes(0);
        m_database->run(
            "UPDATE bodies SET changed = ?, previous = content, content = ? WHERE id = ?", changed,
            Blob{change.body}, state.bodyRow);
    }
}

} // namespace weir::dedupe
