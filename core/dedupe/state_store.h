#pragma once

#include "core/dedupe/key.h"
#include "core/dedupe/verdict.h"

#include <memory>
#include <span>
#include <unordered_map>

namespace weir::storage {
class Database;
class FileLock;
} // namespace weir::storage

namespace weir::dedupe {

/// One message before the store, and what the store made of it.
struct Case
{
    Key key;
    dialect::Position position;
    Digest content;
    std::string body;

    Verdict verdict = Verdict::New;
    std::optional<std::string> previousBody; ///< Of a change, if it was kept.
    bool mayBeStale = true;                  ///< False if its position only says when it arrived.
};

/// A stage's durable memory of each key. One thread at a time.
/// After a failure its memory is ahead of its file, so every later call fails too.
class StateStore
{
public:
    struct Options
    {
        std::string comparison; ///< Its signature.
        bool keepBodies = true;
        std::size_t journalLimit = 100'000;
    };

    /// Fails if another engine has the file.
    static Result<std::unique_ptr<StateStore>> open(const std::string &path,
                                                    const Options &options);
    ~StateStore();

    /// For digests. It changes with the comparison, so that each key then counts as changed once.
    std::uint64_t seed() const { return m_generation; }

    /// Gives each case its verdict, and returns once the new state is on disk.
    Result<> judge(std::span<Case> batch);
    /// Call only after the batch's commit.
    Result<> confirm(std::span<const Case> batch);

private:
    struct Recent
    {
        KeyState state;
        std::int64_t row = 0; ///< Its last one in the journal.
    };
    using Journal = std::unordered_map<Key, Recent, KeyHash>;

    explicit StateStore(Options options);

    void catchUp();
    void foldSome(std::size_t count);
    KeyState load(const Key &key);
    void save(const Key &key, const KeyState &state);
    void saveBody(Case &change, KeyState &state);

    Options m_options;
    std::unique_ptr<storage::FileLock> m_lock;
    std::unique_ptr<storage::Database> m_database;
    std::uint64_t m_generation = 0;
    Journal m_journal; ///< Its index.
    std::int64_t m_lastRow = 0;
    std::int64_t m_foldsUpToRow = 0;
    std::vector<const Journal::value_type *> m_toFold; ///< The next one last.
    std::int64_t m_dataVersion = -1;
    Result<> m_health;
};

} // namespace weir::dedupe
