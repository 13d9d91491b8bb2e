#include "core/engine/dedupe/sqlite/key_index.h"

#include "core/support/storage/database.h"

#include <sqlite3.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace weir::dedupe {
namespace {

static_assert(sizeof(PackedKey) == 56 && std::is_trivially_copyable_v<PackedKey>);

constexpr int shardBits = 13;
constexpr std::size_t shardCount = 1 << shardBits;
enum Flag : std::int64_t { Confirmed = 1, HasBody = 2, IsFirst = std::int64_t(1) << 34 };
constexpr int tagShift = 35;

std::size_t shardOf(const KeyName &name)
{
    return name.high >> (64 - shardBits);
}

/// Names are spread evenly, so this is within a few places of the true one.
std::size_t likelyPlace(const std::vector<PackedKey> &keys, const KeyName &name)
{
    return (((name.high << shardBits) >> 32) * keys.size()) >> 32;
}

std::size_t placeOf(const std::vector<PackedKey> &keys, const KeyName &name)
{
    std::size_t place = likelyPlace(keys, name);
    while (place > 0 && !(keys[place - 1].name < name))
        --place;
    while (place < keys.size() && keys[place].name < name)
        ++place;
    return place;
}

storage::Blob blobOf(const std::vector<PackedKey> &keys)
{
    return {{reinterpret_cast<const char *>(keys.data()), keys.size() * sizeof(PackedKey)}};
}

std::vector<PackedKey> unpacked(std::string_view bytes)
{
    if (bytes.empty() || bytes.size() % sizeof(PackedKey) != 0)
        throw SQLite::Exception("a list of keys is cut short", SQLITE_CORRUPT);
    std::vector<PackedKey> keys(bytes.size() / sizeof(PackedKey));
    std::memcpy(keys.data(), bytes.data(), bytes.size());
    return keys;
}

} // namespace

KeyName KeyName::of(const Key &key)
{
    const auto seed = qFromLittleEndian<quint64>(Digest::of(key.process).bytes.data());
    return std::bit_cast<KeyName>(Digest::of(key.id, seed));
}

KeyState PackedKey::state() const
{
    return {{enqueuedMs, sequence},
            content,
            (rowAndFlags & Confirmed) != 0,
            (rowAndFlags & HasBody) != 0 ? row() : 0,
            std::uint32_t(rowAndFlags >> tagShift),
            (rowAndFlags & IsFirst) != 0};
}

void PackedKey::set(const KeyState &state, std::int64_t nameRow)
{
    content = state.content;
    enqueuedMs = state.position.enqueuedMs;
    sequence = state.position.sequence;
    if (nameRow > UINT32_MAX)
        throw SQLite::Exception("it has no number left for another key", SQLITE_FULL);
    rowAndFlags = std::int64_t(state.snapshotTag) << tagShift | nameRow << 2;
    for (const auto &[flag, isSet] : {std::pair(Confirmed, state.confirmed),
                                      {HasBody, state.bodyRow != 0},
                                      {IsFirst, state.isFirst}})
        rowAndFlags |= isSet ? std::int64_t(flag) : 0;
}

KeyIndex::KeyIndex(storage::Database &database) : m_database(database), m_shards(shardCount) {}

void KeyIndex::load()
{
    for (storage::Rows rows = m_database.query("SELECT id, keys FROM shards"); rows.next();)
        readShard(std::size_t(rows.integer(0)), rows.view(1));
    catchUp();
}

void KeyIndex::loadFor(std::vector<KeyName> names)
{
    std::sort(names.begin(), names.end());
    std::vector<bool> isWanted(shardCount);
    for (const KeyName &name : names) {
        const std::size_t number = shardOf(name);
        if (isWanted[number])
            continue;
        isWanted[number] = true;
        storage::Rows row =
            m_database.query("SELECT keys FROM shards WHERE id = ?", std::int64_t(number));
        if (row.next())
            readShard(number, row.view(0));
    }
    for (storage::Rows rows = m_database.query("SELECT keys FROM journal ORDER BY id");
         rows.next();) {
        for (const PackedKey &key : unpacked(rows.view(0))) {
            if (isWanted[shardOf(key.name)]
                && std::binary_search(names.begin(), names.end(), key.name))
                remember(key);
        }
    }
}

void KeyIndex::catchUp()
{
    storage::Rows rows =
        m_database.query("SELECT id, keys FROM journal WHERE id > ? ORDER BY id", m_lastRow);
    while (rows.next()) {
        m_lastRow = rows.integer(0);
        const std::vector<PackedKey> keys = unpacked(rows.view(1));
        for (const PackedKey &key : keys)
            expect(key.name);
        for (const PackedKey &key : keys)
            remember(key);
    }
}

PackedKey KeyIndex::find(const KeyName &name) const
{
    const std::vector<PackedKey> &keys = m_shards[shardOf(name)].keys;
    const std::size_t place = placeOf(keys, name);
    if (place < keys.size() && keys[place].name == name)
        return keys[place];
    PackedKey blank{name};
    blank.set({}, 0);
    return blank;
}

void KeyIndex::expect(const KeyName &name) const
{
    [[maybe_unused]] const std::vector<PackedKey> &keys = m_shards[shardOf(name)].keys;
#ifdef __GNUC__
    __builtin_prefetch(keys.data() + likelyPlace(keys, name));
#endif
}

void KeyIndex::put(const PackedKey &key)
{
    remember(key);
    m_unsaved.push_back(key);
}

void KeyIndex::remember(const PackedKey &key)
{
    auto &[keys, isAheadOfFile] = m_shards[shardOf(key.name)];
    isAheadOfFile = true;
    const std::size_t place = placeOf(keys, key.name);
    if (place < keys.size() && keys[place].name == key.name) {
        keys[place] = key;
        return;
    }
    if (keys.size() == keys.capacity()) // Doubling would waste a third of the memory.
        keys.reserve(keys.size() + keys.size() / 8 + 2);
    keys.insert(keys.begin() + std::ptrdiff_t(place), key);
    ++m_size;
}

std::size_t KeyIndex::append()
{
    const std::size_t count = m_unsaved.size();
    if (count > 0) {
        m_database.run("INSERT INTO journal VALUES (NULL, ?)", blobOf(m_unsaved));
        m_lastRow = m_database.lastRowId();
        m_unsaved.clear();
    }
    return count;
}

void KeyIndex::foldSome(std::size_t appended, std::size_t roundLength)
{
    m_shardsDue += double(appended) * shardCount / double(roundLength);
    const auto due = std::min(std::size_t(m_shardsDue), shardCount);
    if (due == 0)
        return;
    m_shardsDue -= double(std::size_t(m_shardsDue));

    auto next = std::size_t(m_database.integer("SELECT next_shard FROM folding")) % shardCount;
    for (std::size_t i = 0; i < due; ++i) {
        writeShard(next);
        next = (next + 1) % shardCount;
        if (next == 0) {
            m_database.run("DELETE FROM journal WHERE id <= (SELECT up_to_row FROM folding)");
            m_database.run("UPDATE folding SET up_to_row = ?", m_lastRow);
        }
    }
    m_database.run("UPDATE folding SET next_shard = ?", std::int64_t(next));
}

void KeyIndex::foldAll()
{
    for (std::size_t number = 0; number < shardCount; ++number)
        writeShard(number);
    m_database.run("DELETE FROM journal");
    m_unsaved.clear();
}

void KeyIndex::unconfirmAll()
{
    for (auto &[keys, isAheadOfFile] : m_shards) {
        for (PackedKey &key : keys)
            key.rowAndFlags = key.rowAndFlags & ~std::int64_t(Confirmed);
        isAheadOfFile = !keys.empty();
    }
    foldAll();
}

void KeyIndex::readShard(std::size_t number, std::string_view bytes)
{
    if (number >= shardCount)
        throw SQLite::Exception("a list of keys has an unknown number", SQLITE_CORRUPT);
    m_shards[number].keys = unpacked(bytes);
    m_size += m_shards[number].keys.size();
}

void KeyIndex::writeShard(std::size_t number)
{
    // An update of equal length overwrites in place, and skips the pages that are the same.
    if (Shard &shard = m_shards[number]; std::exchange(shard.isAheadOfFile, false))
        m_database.run("INSERT INTO shards VALUES (?1, ?2) ON CONFLICT DO UPDATE SET keys = ?2",
                       std::int64_t(number), blobOf(shard.keys));
}

} // namespace weir::dedupe
