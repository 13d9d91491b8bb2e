#pragma once

#include "core/engine/dedupe/key.h"
#include "core/support/time.h"

#include <mutex>
#include <span>
#include <unordered_map>

namespace weir::storage {
class Database;
}

namespace weir::consumer {

/// A file with a mark for each key's last handled message. One thread may find while another
/// saves.
///
/// A write to a scattered key costs a whole page. So a mark is appended to a log and kept in
/// memory, and reaches its table later, among many others in the order of their keys.
class LastHandled
{
public:
    enum class Kind { Position, Turn };
    /// An enqueued time and a sequence number, or a turn and a fingerprint.
    using Mark = std::pair<std::int64_t, std::int64_t>;
    struct Entry
    {
        Kind kind;
        const dedupe::Key *key;
        Mark mark;
    };

    /// The log, and so the memory, stays below twice `logBytes`.
    static Result<std::unique_ptr<LastHandled>> open(const std::string &path,
                                                     std::size_t logBytes = 8 << 20);
    ~LastHandled();

    /// Each key's last mark. It may leave out one that has no bearing on the entry's own: an
    /// earlier position, or the turn of another message id.
    Result<std::vector<std::optional<Mark>>> find(std::span<const Entry> entries);
    /// They are on disk when it returns.
    Result<> save(std::span<const Entry> entries);
    /// Drops the positions from before this time, and very old turns. Not during a save.
    Result<> prune(std::int64_t enqueuedMs);

private:
    struct Logged
    {
        Kind kind;
        Mark mark;
        std::int64_t handledMs;
    };
    using Generation = std::array<std::unordered_map<dedupe::Key, Logged, dedupe::KeyHash>, 2>;
    using Row = Generation::value_type::value_type;

    explicit LastHandled(std::size_t logBytes);

    bool mayHaveBearing(const Entry &entry) const;
    std::optional<Mark> markOf(Kind kind, const dedupe::Key &key);
    void file(const Row &row);
    void fileWholeLog();
    Result<> survey();
    void beginFiling(std::int64_t lastInLog);

    const std::size_t m_logBytes;
    std::unique_ptr<storage::Database> m_writing;
    std::size_t m_newerBytes = 0;
    std::int64_t m_lastOfOlder = 0;
    std::vector<const Row *> m_unfiled; ///< Of the older, with the next to be filed at the end.

    std::mutex m_mutex; ///< For all below.
    std::unique_ptr<storage::Database> m_reading;
    Generation m_newer;
    Generation m_older; ///< On its way into the tables.
    // Most messages are newer than any before and have a new id. These spare them the look-up.
    Mark m_newestPosition{INT64_MIN, INT64_MIN};
    std::vector<bool> m_seenIds; ///< By their hash.
};

} // namespace weir::consumer
