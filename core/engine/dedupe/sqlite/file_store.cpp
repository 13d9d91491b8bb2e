#include "core/engine/dedupe/sqlite/key_index.h"
#include "core/engine/dedupe/sqlite/state_file.h"
#include "core/engine/dedupe/state_store.h"
#include "core/support/storage/file_lock.h"

#include <algorithm>
#include <unordered_set>

namespace weir::dedupe {
namespace {

using storage::Blob;
using storage::Database;

class FileStore : public StateStore
{
public:
    FileStore(Options options, std::unique_ptr<storage::FileLock> lock,
              std::unique_ptr<Database> database)
        : m_options(std::move(options)), m_lock(std::move(lock)), m_database(std::move(database)),
          m_index(*m_database)
    {}

    Result<> load()
    {
        WEIR_TRY(m_database->write([this] {
            m_database->run("UPDATE comparison SET signature = ?1, generation = generation + 1"
                            " WHERE signature <> ?1",
                            m_options.comparison);
            if (m_options.seedIfEmpty)
                m_database->run("UPDATE comparison SET generation = ?"
                                " WHERE NOT EXISTS (SELECT 1 FROM names)",
                                std::int64_t(*m_options.seedIfEmpty));
            m_seed = m_database->integer("SELECT generation FROM comparison");
        }));
        return m_database->read([this] { m_index.load(); });
    }

    std::uint64_t seed() const override { return m_seed; }

    Result<Evidence> evidence() override
    {
        Evidence evidence;
        WEIR_TRY(m_database->read([&] {
            if (std::optional<Evidence> saved = evidenceIn(*m_database))
                evidence = std::move(*saved);
            else
                m_index.forEach(
                    [&](const PackedKey &key) { evidence.cover(key.state().position); });
        }));
        return evidence;
    }

    Result<> judge(std::span<Case> batch, const Evidence *evidence) override
    {
        Result<> recorded;
        WEIR_TRY(change(Database::Durability::Synced, [&] {
            if (evidence)
                m_database->run("REPLACE INTO evidence VALUES (1, ?)",
                                json::compact(evidence->toJson()));
            std::vector<KeyName> names;
            names.reserve(batch.size());
            for (const Case &current : batch)
                m_index.expect(names.emplace_back(KeyName::of(current.key)));
            std::unordered_set<std::int64_t> forwardedRows;
            for (std::size_t i = 0; i < batch.size(); ++i)
                judgeOne(batch[i], m_index.find(names[i]), forwardedRows);
            if (m_options.afterJudging)
                recorded = m_options.afterJudging(batch, m_database.get());
        }));
        return recorded;
    }

    // Losing this write to a power cut only forwards some content once more, so it is not synced.
    Result<> confirm(std::span<const Case> batch) override
    {
        if (std::ranges::none_of(batch, &Case::confirms))
            return m_health;
        return change(Database::Durability::Lazy, [&] {
            for (const Case &done : batch) {
                if (done.confirms)
                    setConfirmed(m_index.find(KeyName::of(done.key)), true);
            }
        });
    }

    Result<> withdraw(std::span<const Key> keys) override
    {
        return change(Database::Durability::Synced, [&] {
            for (const Key &key : keys)
                setConfirmed(m_index.find(KeyName::of(key)), false);
        });
    }

    Result<> withdrawAll() override
    {
        return change(Database::Durability::Synced, [this] { m_index.unconfirmAll(); });
    }

    Result<std::int64_t> adopt(std::span<const StoredKey> keys) override
    {
        std::int64_t taken = 0;
        WEIR_TRY(change(Database::Durability::Synced, [&] {
            for (const StoredKey &key : keys) {
                const PackedKey own = m_index.find(KeyName::of(key.record.key));
                if (key.supersedes(own.state())) {
                    replace(own, key);
                    ++taken;
                } else if (key.castsDoubtOn(own.state())) {
                    setConfirmed(own, false);
                }
            }
        }));
        return taken;
    }

    Result<std::vector<Snapshot>> snapshots() override
    {
        std::vector<Snapshot> all;
        WEIR_TRY(m_database->read([&] {
            for (storage::Rows rows = m_database->query("SELECT json FROM snapshots"); rows.next();)
                all.push_back(snapshotIn(rows));
        }));
        return all;
    }

    Result<Snapshot> editSnapshot(const std::string &process,
                                  const std::function<void(Snapshot &)> &edit) override
    {
        Snapshot snapshot{process};
        WEIR_TRY(change(Database::Durability::Lazy, [&] {
            if (auto row =
                    m_database->query("SELECT json FROM snapshots WHERE process = ?", process);
                row.next())
                snapshot = snapshotIn(row);
            const Snapshot before = snapshot;
            edit(snapshot);
            if (snapshot != before)
                m_database->run("REPLACE INTO snapshots VALUES (?, ?)", process,
                                json::compact(snapshot.toJson()));
        }));
        return snapshot;
    }

    Result<> forEachKey(const std::string &process, const StateVisitor &visit) override
    {
        WEIR_TRY(m_health);
        return m_database->read([&] {
            m_index.catchUp();
            Key key{process};
            for (auto rows = m_database->query("SELECT key FROM names WHERE process = ?", process);
                 rows.next();) {
                key.id = rows.view(0);
                visit(key.id, m_index.find(KeyName::of(key)).state());
            }
        });
    }

    Result<std::vector<std::string>> envelopesOf(const std::vector<Key> &keys) override
    {
        std::vector<std::string> envelopes;
        WEIR_TRY(m_database->read([&] {
            for (const Key &key : keys) {
                storage::Rows row = m_database->query("SELECT envelope FROM envelopes WHERE id = ?",
                                                      m_index.find(KeyName::of(key)).row());
                envelopes.push_back(row.next() ? row.bytes(0) : "");
            }
        }));
        return envelopes;
    }

private:
    template<typename Function>
    Result<> change(Database::Durability durability, Function statements)
    {
        WEIR_TRY(m_health);
        bool hasBegun = false; // If not, as when the file stayed locked, memory is as it was.
        const auto journalled = [&] {
            hasBegun = true;
            m_index.catchUp();
            statements();
            // A round rewrites every key, so it gets longer with their number.
            m_index.foldSome(m_index.append(),
                             std::max(m_options.journalLimit, m_index.size() / 2));
        };
        Result<> outcome = m_database->write(journalled, durability);
        if (!outcome && hasBegun)
            return m_health = fail(ErrorKind::Storage, "{}", outcome.error().message);
        return outcome;
    }

    /// Gives whether that changed anything.
    bool setConfirmed(PackedKey packed, bool confirmed)
    {
        KeyState state = packed.state();
        if (state.isForgotten() || std::exchange(state.confirmed, confirmed) == confirmed)
            return false;
        state.isFirst = state.isFirst && !confirmed;
        packed.set(state, packed.row());
        m_index.put(packed);
        return true;
    }

    void judgeOne(Case &current, PackedKey packed, std::unordered_set<std::int64_t> &forwardedRows)
    {
        const KeyState before = packed.state();
        KeyState state = before;
        current.judgeAgainst(state, !state.confirmed && forwardedRows.contains(packed.row()));
        if (current.verdict == Verdict::Stale) {
            // Until it has left the input, an engine with other state could still forward it.
            current.confirms = !current.isAbsence && setConfirmed(packed, false);
            if (current.confirms)
                forwardedRows.insert(packed.row());
            return;
        }
        const std::int64_t row = rowFor(current.key, packed);
        if (goesOutAsChanged(current.verdict))
            forwardedRows.insert(row);
        if (current.deletes)
            current.previousBody = bodyIn(state.bodyRow);
        else if (packed.content != current.content)
            saveBody(current, state, row);
        if (const auto envelope = current.envelopeAfter(before); envelope && !envelope->empty())
            m_database->run("REPLACE INTO envelopes VALUES (?, ?)", row, Blob{*envelope});
        else if (envelope && !before.isForgotten())
            m_database->run("DELETE FROM envelopes WHERE id = ?", row);
        packed.set(state, row);
        m_index.put(packed);
    }

    std::int64_t rowFor(const Key &key, const PackedKey &packed)
    {
        if (packed.row() != 0)
            return packed.row();
        m_database->run("INSERT INTO names VALUES (NULL, ?, ?)", key.process, key.id);
        return m_database->lastRowId();
    }

    std::optional<std::string> bodyIn(std::int64_t row)
    {
        storage::Rows kept = m_database->query("SELECT content FROM bodies WHERE id = ?", row);
        return kept.next() ? std::optional(kept.bytes(0)) : std::nullopt;
    }

    static Snapshot snapshotIn(const storage::Rows &row)
    {
        return Snapshot::fromJson(json::parse(row.view(0)).value_or(json::Node()));
    }

    void saveBody(Case &change, KeyState &state, std::int64_t row)
    {
        const std::int64_t changed = change.position.enqueuedMs;
        if (!m_options.keepBodies) {
            if (std::exchange(state.bodyRow, 0) != 0)
                m_database->run("DELETE FROM bodies WHERE id = ?", row);
        } else if (std::exchange(state.bodyRow, row) == 0) {
            m_database->run("REPLACE INTO bodies VALUES (?, ?, ?, NULL)", row, changed,
                            Blob{change.body});
        } else {
            change.previousBody = bodyIn(row);
            m_database->run(
                "UPDATE bodies SET changed = ?, previous = content, content = ? WHERE id = ?",
                changed, Blob{change.body}, row);
        }
    }

    void replace(PackedKey packed, const StoredKey &key)
    {
        const auto &[record, content] = key;
        const std::int64_t row = rowFor(record.key, packed);
        const bool keepsBody = content && m_options.keepBodies;
        if (keepsBody)
            m_database->run("REPLACE INTO bodies VALUES (?, ?, ?, iif(?, ?, NULL))", row,
                            toUnixMs(content->changed), Blob{content->body},
                            int(content->previous.has_value()),
                            Blob{content->previous.value_or("")});
        else if (packed.state().bodyRow != 0)
            m_database->run("DELETE FROM bodies WHERE id = ?", row);
        packed.set({record.position(), record.content, record.confirmed, keepsBody ? row : 0}, row);
        m_index.put(packed);
    }

    Options m_options;
    std::unique_ptr<storage::FileLock> m_lock;
    std::unique_ptr<Database> m_database;
    KeyIndex m_index;
    std::uint64_t m_seed = 0;
    Result<> m_health;
};

} // namespace

Result<std::unique_ptr<StateStore>> StateStore::open(const std::string &path,
                                                     const Options &options)
{
    WEIR_ASSIGN(auto lock, storage::lockStageState(path));
    WEIR_ASSIGN(auto database, openStateFile(path, Database::Check::WholeFile));
    auto store = std::make_unique<FileStore>(options, std::move(lock), std::move(database));
    WEIR_TRY(store->load());
    return store;
}

} // namespace weir::dedupe
