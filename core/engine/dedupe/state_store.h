#pragma once

#include "core/engine/dedupe/evidence.h"
#include "core/engine/dedupe/feed_mark.h"
#include "core/engine/dedupe/snapshot.h"
#include "core/engine/dedupe/stored_key.h"
#include "core/engine/dedupe/turn.h"
#include "core/support/json/difference.h"

#include <functional>
#include <memory>
#include <span>

namespace weir::storage {
class Database;
}

namespace weir::dedupe {

/// One message before the store, and what the store made of it.
struct Case
{
    Key key;
    dialect::Position position;
    Digest content;
    std::string body;

    Verdict verdict = Verdict::New;
    std::optional<std::string> previousBody; ///< Of a change or a deletion, if it was kept.
    bool mayBeStale = true;                  ///< False if its position only says when it arrived.
    /// Its message session. A store that engines share gives `DeadLettered` to a message whose key
    /// has a change under way in another.
    std::string session;
    /// Its first turn, on a bus without sequence numbers. Its real one becomes its sequence number.
    std::optional<Turn> turn;
    bool isRedelivered = false;
    bool confirms = false; ///< Its commit confirms its key.

    const Message *input = nullptr; ///< While it is judged, if its envelope is to be kept.
    FeedMark feed;
    bool deletes = false;
    /// A deletion because its snapshot lacks the key, and so no row of that feed. Its position is
    /// that snapshot's start, or blank if the snapshot may no longer delete.
    bool isAbsence = false;
    dialect::Position noticePosition; ///< Of an absence, in the input.

    /// What the source did, whatever had to be forwarded again. Each message gives one of the
    /// others once, and `Nothing` if it is redelivered or stale.
    enum class News { Nothing, Unchanged, New, Changed, Deleted };
    News news = News::Nothing;
    /// From the key's last body, if it was kept and both are JSON. Ignored values are left out.
    std::optional<std::vector<json::Difference>> differences;
    bool isFirst = false;      ///< No content of its key is known to have reached the bus.
    bool followsKnown = false; ///< The key's last content is known to have.

    /// Sets the verdict and what follows from it, and updates the key's state.
    void judgeAgainst(KeyState &state, bool forwardedInThisBatch);
    /// The envelope to keep from now on, given the key's state before it. Empty leaves the old one.
    std::optional<std::string> envelopeAfter(const KeyState &before) const;
};

/// A stage's durable memory of each key. One thread at a time.
class StateStore
{
public:
    /// Sees each batch once it is judged. A store in a file calls it inside the transaction of
    /// the verdicts, where statements throw. Any other store gives it no database.
    using AfterJudging = std::function<Result<>(std::span<Case>, storage::Database *)>;

    struct Options
    {
        std::string comparison; ///< Its signature.
        bool keepBodies = true;
        std::size_t journalLimit = 100'000;
        /// The seed that a store without keys takes, so that it can adopt another's digests.
        std::optional<std::uint64_t> seedIfEmpty;
        /// In a shared store, how long an unconfirmed change may be under way: well over the
        /// longest lock and transaction.
        Milliseconds longestChange = std::chrono::minutes(15);
        AfterJudging afterJudging;
    };

    /// The store in a SQLite file. Fails if another engine has the file. After a failure its
    /// memory is ahead of its file, so every later call fails too.
    static Result<std::unique_ptr<StateStore>> open(const std::string &path,
                                                    const Options &options);
    virtual ~StateStore() = default;

    /// For digests. It changes with the comparison, so that each key then counts as changed once.
    virtual std::uint64_t seed() const = 0;

    virtual Result<Evidence> evidence() = 0;

    /// Gives each case its verdict, and returns once the new state and any evidence are durable.
    /// A store that engines share keeps only the highest number of each partition.
    virtual Result<> judge(std::span<Case> batch, const Evidence *evidence) = 0;
    /// Call only after the batch's commit.
    virtual Result<> confirm(std::span<const Case> batch) = 0;

    /// The next message for each key goes out, whatever it holds.
    virtual Result<> withdraw(std::span<const Key> keys) = 0;
    virtual Result<> withdrawAll() = 0;
    /// Takes those of the keys that supersede its own, and gives their number. Where one casts
    /// doubt on its own, that key's next message goes out whatever it holds.
    virtual Result<std::int64_t> adopt(std::span<const StoredKey> keys) = 0;

    /// The newest of each process.
    virtual Result<std::vector<Snapshot>> snapshots() = 0;
    /// Reads, edits and writes a process's, as if nobody else did so meanwhile: after a race `edit`
    /// is called again. It is durable with the next verdicts.
    virtual Result<Snapshot> editSnapshot(const std::string &process,
                                          const std::function<void(Snapshot &)> &edit) = 0;
    using StateVisitor = std::function<void(std::string_view id, const KeyState &)>;
    virtual Result<> forEachKey(const std::string &process, const StateVisitor &visit) = 0;
    virtual Result<std::vector<std::string>> envelopesOf(const std::vector<Key> &keys) = 0;
};

} // namespace weir::dedupe
