#pragma once

#include "core/dedupe/key.h"

#include "core/base/digest.h"
#include <memory>
#include <unordered_map>

namespace weir::storage {
class Database;
}

namespace weir::dedupe {

struct KeyRecord
{
    Key key;
    Timestamp lastSeen; ///< When its newest message reached the bus.
    std::int64_t sequence = 0;
    bool confirmed = false;
    std::int64_t bodyRow = 0;
    Digest content;
};

/// The last content that a key was forwarded with, and the one before it.
struct KeptContent
{
    Timestamp changed;
    std::string body;
    std::optional<std::string> previous;
};

struct ProcessCount
{
    std::string process;
    std::int64_t keys = 0;
};

struct KeyQuery
{
    std::string process;    ///< Empty means all.
    std::string containing; ///< Text in the key; ASCII letters match in either case.
    Key after;              ///< For the next page, the last key of this one.
    int limit = 1000;
};

/// Reads and resets a stage's state, also while an engine runs on it. One thread at a time.
class KeyBrowser
{
public:
    /// If the stage has never run, there are no keys, and no file is made.
    static Result<KeyBrowser> open(const std::string &path);

    Result<std::vector<ProcessCount>> processes() const;
    /// In the order of process, then key.
    Result<std::vector<KeyRecord>> search(const KeyQuery &query) const;
    Result<std::optional<KeyRecord>> find(const Key &key) const;
    /// As `find`, but far quicker for many keys. Unknown ones are left out.
    Result<std::unordered_map<Key, KeyRecord, KeyHash>> findAll(const std::vector<Key> &keys) const;
    /// The seed of the stored digests. Empty if the stage has not run with this comparison.
    Result<std::optional<std::uint64_t>> seedFor(const std::string &signature) const;
    Result<std::optional<KeptContent>> contentOf(const KeyRecord &record) const;

    /// The next message for each key goes out as new. Without an id it forgets the whole process.
    /// Gives the number of keys.
    Result<std::int64_t> forget(const std::string &process,
                                const std::optional<std::string> &id) const;
    Result<std::int64_t> forgetAll(const std::vector<Key> &keys) const;

private:
    struct Range
    {
        std::string process;
        std::string first;
        std::string last;
    };
    Result<std::int64_t> forgetRanges(const std::vector<Range> &ranges) const;
    template<typename T, typename Function>
    Result<T> read(Function fill) const;

    std::shared_ptr<storage::Database> m_database;
};

} // namespace weir::dedupe
