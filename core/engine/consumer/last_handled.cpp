#include "core/engine/consumer/last_handled.h"

#include "core/engine/dedupe/turn.h"
#include "core/support/storage/database.h"

#include <algorithm>

namespace weir::consumer {
namespace {

using storage::Database;

constexpr std::array migrations = {R"(
    CREATE TABLE turns (
        process TEXT NOT NULL, key TEXT NOT NULL, turn INTEGER NOT NULL,
        fingerprint INTEGER NOT NULL, handled INTEGER NOT NULL, PRIMARY KEY (process, key))
        WITHOUT ROWID;
)",
                                   R"(
    CREATE TABLE log (
        id INTEGER PRIMARY KEY, is_turn INTEGER NOT NULL, process TEXT NOT NULL, key TEXT NOT NULL,
        mark1 INTEGER NOT NULL, mark2 INTEGER NOT NULL, handled INTEGER NOT NULL);
)"};
constexpr storage::Format format{.name = "consumer state",
                                 .applicationId = 0x5765436f,
                                 .version = 3,
                                 .schema = R"(
    CREATE TABLE positions (
        process TEXT NOT NULL, key TEXT NOT NULL, enqueued INTEGER NOT NULL,
        sequence INTEGER NOT NULL, PRIMARY KEY (process, key)) WITHOUT ROWID;
)",
                                 .migrations = migrations};

// Longer than backends remember an idempotency key.
constexpr std::chrono::days turnsKept(35);
constexpr std::size_t idSlots = 32 << 20;

std::size_t slotOfId(std::int64_t turn)
{
    return std::size_t(turn >> dedupe::Turn::countBits) % idSlots;
}

void noteId(std::vector<bool> &seenIds, std::int64_t turn)
{
    if (seenIds.empty())
        seenIds.resize(idSlots);
    seenIds[slotOfId(turn)] = true;
}

std::size_t bytesToLog(const dedupe::Key &key)
{
    constexpr std::size_t besideItsText = 140;
    return besideItsText + key.process.size() + key.id.size();
}

} // namespace

LastHandled::LastHandled(std::size_t logBytes) : m_logBytes(logBytes) {}

LastHandled::~LastHandled() = default;

Result<std::unique_ptr<LastHandled>> LastHandled::open(const std::string &path,
                                                       std::size_t logBytes)
{
    std::unique_ptr<LastHandled> store(new LastHandled(logBytes));
    WEIR_ASSIGN(store->m_writing, Database::open(path, format));
    WEIR_TRY(store->m_writing->write([&] { store->fileWholeLog(); }, Database::Durability::Lazy));
    WEIR_TRY(store->survey());
    WEIR_ASSIGN(store->m_reading, Database::open(path, format, Database::Check::HeaderOnly));
    return store;
}

// The lock outlasts the reading, or a mark could leave the memory for a table that it has seen
// without it.
Result<std::vector<std::optional<LastHandled::Mark>>>
LastHandled::find(std::span<const Entry> entries)
{
    std::vector<std::optional<Mark>> marks(entries.size());
    const std::scoped_lock lock(m_mutex);
    if (std::ranges::none_of(entries, std::bind_front(&LastHandled::mayHaveBearing, this)))
        return marks;
    WEIR_TRY(m_reading->read([&] {
        for (std::size_t i = 0; i < entries.size(); ++i) {
            if (mayHaveBearing(entries[i]))
                marks[i] = markOf(entries[i].kind, *entries[i].key);
        }
    }));
    return marks;
}

bool LastHandled::mayHaveBearing(const Entry &entry) const
{
    return entry.kind == Kind::Position
               ? entry.mark < m_newestPosition
               : !m_seenIds.empty() && m_seenIds[slotOfId(entry.mark.first)];
}

// Of the tables alone, so the log must be empty. It forgets the ids that their keys have replaced.
Result<> LastHandled::survey()
{
    std::vector<bool> seenIds;
    Mark newest = m_newestPosition;
    WEIR_TRY(m_writing->read([&] {
        for (storage::Rows row = m_writing->query("SELECT turn FROM turns"); row.next();)
            noteId(seenIds, row.integer(0));
        for (storage::Rows row = m_writing->query("SELECT enqueued, sequence FROM positions");
             row.next();)
            newest = std::max(newest, Mark(row.integer(0), row.integer(1)));
    }));
    const std::scoped_lock lock(m_mutex);
    m_seenIds = std::move(seenIds);
    m_newestPosition = newest;
    m_newer = {};
    m_older = {};
    return {};
}

std::optional<LastHandled::Mark> LastHandled::markOf(Kind kind, const dedupe::Key &key)
{
    for (const Generation *generation : {&m_newer, &m_older}) {
        const auto &marks = (*generation)[std::size_t(kind)];
        if (const auto found = marks.find(key); found != marks.end())
            return found->second.mark;
    }
    storage::Rows row = m_reading->query(
        kind == Kind::Turn
            ? "SELECT turn, fingerprint FROM turns WHERE process = ? AND key = ?"
            : "SELECT enqueued, sequence FROM positions WHERE process = ? AND key = ?",
        key.process, key.id);
    return row.next() ? std::optional(Mark(row.integer(0), row.integer(1))) : std::nullopt;
}

// Each save files twice as much as it logs, so none takes long, and the older generation is gone
// before the newer is full.
Result<> LastHandled::save(std::span<const Entry> entries)
{
    if (entries.empty())
        return {};
    const std::int64_t time = toUnixMs(now());
    std::size_t bytes = 0;
    std::size_t unfiled = m_unfiled.size();
    std::int64_t lastInLog = 0;
    WEIR_TRY(m_writing->write([&] {
        for (const auto &[kind, key, mark] : entries) {
            m_writing->run("INSERT INTO log VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                           int(kind == Kind::Turn), key->process, key->id, mark.first, mark.second,
                           time);
            bytes += bytesToLog(*key);
        }
        lastInLog = m_writing->lastRowId();
        for (std::size_t filed = 0; unfiled > 0 && filed < 2 * bytes;) {
            const Row &row = *m_unfiled[--unfiled];
            file(row);
            filed += bytesToLog(row.first);
        }
        if (unfiled == 0 && !m_unfiled.empty())
            m_writing->run("DELETE FROM log WHERE id <= ?", m_lastOfOlder);
    }));
    m_unfiled.resize(unfiled);
    m_newerBytes += bytes;

    Generation filed; // Freed outside the lock.
    const bool isFull = unfiled == 0 && m_newerBytes >= m_logBytes;
    {
        const std::scoped_lock lock(m_mutex);
        for (const auto &[kind, key, mark] : entries) {
            m_newer[std::size_t(kind)].insert_or_assign(*key, Logged{kind, mark, time});
            if (kind == Kind::Turn)
                noteId(m_seenIds, mark.first);
            else
                m_newestPosition = std::max(m_newestPosition, mark);
        }
        if (unfiled == 0)
            filed.swap(m_older);
        if (isFull)
            m_older.swap(m_newer);
    }
    if (isFull)
        beginFiling(lastInLog);
    return {};
}

void LastHandled::beginFiling(std::int64_t lastInLog)
{
    m_lastOfOlder = lastInLog;
    m_newerBytes = 0;
    for (const auto &marks : m_older) {
        for (const Row &row : marks)
            m_unfiled.push_back(&row);
    }
    std::ranges::sort(m_unfiled, std::greater(),
                      [](const Row *row) { return std::tie(row->first.process, row->first.id); });
}

void LastHandled::file(const Row &row)
{
    const auto &[key, logged] = row;
    if (logged.kind == Kind::Turn)
        m_writing->run("REPLACE INTO turns VALUES (?, ?, ?, ?, ?)", key.process, key.id,
                       logged.mark.first, logged.mark.second, logged.handledMs);
    else
        m_writing->run("REPLACE INTO positions VALUES (?, ?, ?, ?)", key.process, key.id,
                       logged.mark.first, logged.mark.second);
}

// The log loses only its oldest rows, so a key's last row in it is never older than the table's.
void LastHandled::fileWholeLog()
{
    if (m_writing->integer("SELECT EXISTS (SELECT 1 FROM log)") == 0)
        return;
    m_writing->run("REPLACE INTO turns SELECT process, key, mark1, mark2, handled FROM log"
                   " WHERE is_turn ORDER BY process, key, id");
    m_writing->run("REPLACE INTO positions SELECT process, key, mark1, mark2 FROM log"
                   " WHERE NOT is_turn ORDER BY process, key, id");
    m_writing->run("DELETE FROM log");
}

Result<> LastHandled::prune(std::int64_t enqueuedMs)
{
    WEIR_TRY(m_writing->write(
        [&] {
            fileWholeLog();
            m_writing->run("DELETE FROM positions WHERE enqueued < ?", enqueuedMs);
            m_writing->run("DELETE FROM turns WHERE handled < ?", toUnixMs(now() - turnsKept));
        },
        Database::Durability::Lazy));
    m_unfiled.clear();
    m_newerBytes = 0;
    return survey();
}

} // namespace weir::consumer
