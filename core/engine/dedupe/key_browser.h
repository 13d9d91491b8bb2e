#pragma once

#include "core/engine/dedupe/comparison.h"
#include "core/engine/dedupe/evidence.h"
#include "core/engine/dedupe/stored_key.h"

#include <memory>
#include <unordered_map>

namespace weir::dedupe {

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

/// Of a key's kept content.
struct KeptDigest
{
    Timestamp changed;
    Digest digest;
};

using KeptDigests = std::vector<std::optional<KeptDigest>>;
using KeyRecords = std::unordered_map<Key, KeyRecord, KeyHash>;
using KeyVisitor = std::function<Result<>(const StoredKey &)>;
enum class Bodies { Without, With };

/// What a kind of store does for a KeyBrowser, whose calls of the same names it answers.
class KeySource
{
public:
    virtual ~KeySource() = default;

    virtual Result<std::vector<ProcessCount>> processes() = 0;
    virtual Result<std::vector<KeyRecord>> search(const KeyQuery &query) = 0;
    virtual Result<> forEach(const std::string &process, Bodies bodies,
                             const KeyVisitor &visit) = 0;
    virtual Result<KeyRecords> findAll(const std::vector<Key> &keys) = 0;
    virtual Result<std::optional<std::uint64_t>> seedFor(const std::string &signature) = 0;
    virtual Result<std::optional<Evidence>> evidence() = 0;
    virtual Result<std::optional<KeptContent>> contentOf(const KeyRecord &record) = 0;
    virtual Result<KeptDigests> digestsOfKept(const std::vector<KeyRecord> &records,
                                              const Comparison &comparison, std::uint64_t seed);
    virtual Result<std::int64_t> forgetAll(const std::vector<Key> &keys) = 0;
    virtual Result<std::int64_t> forgetProcess(const std::string &process) = 0;
};

/// Reads and resets a stage's state, also while an engine runs on it. One thread at a time.
class KeyBrowser
{
public:
    /// Of a SQLite file. If the stage has never run, there are no keys, and no file is made.
    static Result<KeyBrowser> open(const std::string &path);
    /// It has no keys.
    KeyBrowser();
    explicit KeyBrowser(std::shared_ptr<KeySource> source) : m_source(std::move(source)) {}

    Result<std::vector<ProcessCount>> processes() const { return m_source->processes(); }
    /// In the order of process, then key.
    Result<std::vector<KeyRecord>> search(const KeyQuery &query) const
    {
        return m_source->search(query);
    }
    /// Streams the keys of one process, or with an empty name of all, until the first error.
    Result<> forEach(const std::string &process, Bodies bodies, const KeyVisitor &visit) const
    {
        return m_source->forEach(process, bodies, visit);
    }

    Result<std::optional<KeyRecord>> find(const Key &key) const
    {
        WEIR_ASSIGN(const KeyRecords records, findAll({key}));
        return records.empty() ? std::nullopt : std::optional(records.begin()->second);
    }
    /// As `find`, but far quicker for many keys. Unknown ones are left out.
    Result<KeyRecords> findAll(const std::vector<Key> &keys) const
    {
        return m_source->findAll(keys);
    }

    /// The seed of the stored digests. Empty if the stage has not run with this comparison.
    Result<std::optional<std::uint64_t>> seedFor(const std::string &signature) const
    {
        return m_source->seedFor(signature);
    }
    Result<std::optional<Evidence>> evidence() const { return m_source->evidence(); }
    Result<std::optional<KeptContent>> contentOf(const KeyRecord &record) const
    {
        return m_source->contentOf(record);
    }
    /// One for each record. The comparison and the seed are the stage's.
    Result<KeptDigests> digestsOfKept(const std::vector<KeyRecord> &records,
                                      const Comparison &comparison, std::uint64_t seed) const
    {
        return m_source->digestsOfKept(records, comparison, seed);
    }

    /// The next message for each key goes out as new. Without an id it forgets the whole process.
    /// Gives the number of keys.
    Result<std::int64_t> forget(const std::string &process,
                                const std::optional<std::string> &id) const
    {
        return id ? forgetAll({Key{process, *id}}) : m_source->forgetProcess(process);
    }
    Result<std::int64_t> forgetAll(const std::vector<Key> &keys) const
    {
        return m_source->forgetAll(keys);
    }

private:
    std::shared_ptr<KeySource> m_source;
};

} // namespace weir::dedupe
