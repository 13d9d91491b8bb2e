#pragma once

#include "core/engine/dedupe/key.h"
#include "core/engine/dedupe/verdict.h"

#include <QtEndian>

#include <algorithm>
#include <vector>

namespace weir::storage {
class Database;
}

namespace weir::dedupe {

/// A 128-bit hash that stands for a key.
struct KeyName
{
    quint64_le high;
    quint64_le low;

    static KeyName of(const Key &key);

    bool operator==(const KeyName &other) const { return high == other.high && low == other.low; }
    bool operator<(const KeyName &other) const
    {
        return high != other.high ? high < other.high : low < other.low;
    }
};

/// A key's state, with the same bytes in memory and in the file.
struct PackedKey
{
    KeyName name;
    Digest content;
    qint64_le enqueuedMs;
    qint64_le sequence;
    /// From the lowest bit: confirmed, has a body, 32 for the row, is first, 28 for the snapshot.
    qint64_le rowAndFlags;

    /// In `names` and, if the state has a body, in `bodies`. It is 0 while the key is forgotten.
    std::int64_t row() const { return (rowAndFlags >> 2) & UINT32_MAX; }
    KeyState state() const;
    void set(const KeyState &state, std::int64_t nameRow);
};

/// The state of all keys, in memory and in the tables `shards` and `journal`. Its calls belong
/// inside a transaction, and throw as statements do.
///
/// Updating scattered keys in place would write a page for each message. So a batch appends one
/// row to the journal, whose entries override those of the shards. The shards are written again in
/// turn, and after each round the journal's rows from before that round go.
class KeyIndex
{
public:
    explicit KeyIndex(storage::Database &database);

    void load();
    /// Loads no more than is needed to find these.
    void loadFor(std::vector<KeyName> names);
    /// Takes in what other connections have appended since.
    void catchUp();

    /// A blank state for an unknown key.
    PackedKey find(const KeyName &name) const;
    /// Asks the processor for the memory that `find` will read.
    void expect(const KeyName &name) const;
    void put(const PackedKey &key);

    /// Writes what was put to the journal, and gives the number of entries.
    std::size_t append();
    /// Writes as many shards as make one round last for `roundLength` appended entries.
    void foldSome(std::size_t appended, std::size_t roundLength);
    /// Needs all keys loaded, and no other engine on the file.
    void foldAll();

    /// Needs all keys loaded, and writes them anew.
    void unconfirmAll();
    std::size_t size() const { return m_size; }

    template<typename Visitor>
    void forEach(Visitor visit) const
    {
        for (const Shard &shard : m_shards)
            std::ranges::for_each(shard.keys, visit);
    }

private:
    struct Shard
    {
        std::vector<PackedKey> keys; ///< By name.
        bool isAheadOfFile = false;
    };

    void readShard(std::size_t number, std::string_view bytes);
    void writeShard(std::size_t number);
    void remember(const PackedKey &key);

    storage::Database &m_database;
    std::vector<Shard> m_shards;
    std::vector<PackedKey> m_unsaved;
    std::size_t m_size = 0;
    std::int64_t m_lastRow = 0;
    double m_shardsDue = 0;
};

} // namespace weir::dedupe
