#include "core/operations/deadletters/browse/cache.h"

#include "core/bus/dialect/broker_fields.h"
#include "core/bus/dialect/names.h"
#include "core/operations/deadletters/history/team_view.h"
#include "core/project/workspace/looking.h"
#include "core/support/digest.h"
#include "core/support/storage/database.h"
#include "core/support/text.h"

#include <QtEndian>

namespace weir::deadletters {
namespace {

using storage::Blob;
using storage::Rows;
constexpr auto lazy = storage::Database::Durability::Lazy;

/// Raising it makes the next scan work out each cause and search text again.
constexpr std::uint64_t causesVersion = 1;

// Three narrow tables, so that listing, filtering and searching each read only what they need.
constexpr storage::Format format{"dead-letter cache", 0x57444C43, 1, R"(
    CREATE TABLE scan (id INTEGER PRIMARY KEY, began INTEGER NOT NULL, complete INTEGER NOT NULL);
    CREATE TABLE causes (id INTEGER PRIMARY KEY, reason TEXT NOT NULL, pattern TEXT NOT NULL,
                         UNIQUE (reason, pattern));
    CREATE TABLE letters (sequence INTEGER PRIMARY KEY, enqueued INTEGER NOT NULL,
                          cause INTEGER NOT NULL, digest INTEGER NOT NULL);
    CREATE TABLE messages (sequence INTEGER PRIMARY KEY, envelope BLOB NOT NULL,
                           message BLOB NOT NULL);
    CREATE TABLE texts (sequence INTEGER PRIMARY KEY, text BLOB NOT NULL);
)", 2, 32};

struct Entry
{
    std::int64_t sequence;
    std::int64_t enqueuedMs;
    std::int64_t cause;
};

std::map<std::int64_t, Group> groupsOf(const std::vector<Entry> &entries)
{
    std::map<std::int64_t, Group> groups;
    std::int64_t oldest = INT64_MAX;
    std::int64_t newest = 0;
    for (const Entry &entry : entries) {
        oldest = entry.enqueuedMs > 0 ? std::min(oldest, entry.enqueuedMs) : oldest;
        newest = std::max(newest, entry.enqueuedMs);
    }
    for (const Entry &entry : entries) {
        Group &group = groups[entry.cause];
        group.sequences.push_back(entry.sequence);
        if (entry.enqueuedMs <= 0) // Not every bus notes the time.
            continue;
        const Timestamp time = fromUnixMs(entry.enqueuedMs);
        group.first = group.hasTimes() ? std::min(group.first, time) : time;
        group.last = std::max(group.last, time);
        ++group.timeline[(entry.enqueuedMs - oldest) * std::ssize(group.timeline)
                         / (newest - oldest + 1)];
    }
    return groups;
}

/// Makes the file give back the room of what is deleted. A file that does not yet is new, or else
/// from a Weir that kept other search texts, so it starts empty.
Result<> makeShrinkable(storage::Database &database)
{
    const auto shrinks = [&database] { return database.integer("PRAGMA auto_vacuum") != 0; };
    bool isDone = false;
    WEIR_TRY(database.attempt([&] { isDone = shrinks(); }));
    if (isDone)
        return {};
    WEIR_TRY(database.write(
        [&] {
            if (shrinks()) // Another connection was quicker, and may be scanning by now.
                return;
            for (const char *sql : {"DELETE FROM scan", "DELETE FROM causes", "DELETE FROM letters",
                                    "DELETE FROM messages", "DELETE FROM texts"})
                database.run(sql);
        },
        lazy));
    return database.attempt([&] {
        database.run("PRAGMA auto_vacuum = FULL");
        database.run("VACUUM");
    });
}

} // namespace

Result<Cache> Cache::open(const workspace::Workspace &workspace, const dialect::Address &queue,
                          bus::Purpose purpose)
{
    const std::string name = toHex(Digest::of(caseFolded(queue.text())).view());
    WEIR_ASSIGN(const std::string path, workspace.statePath("@cache-" + name));
    Cache cache;
    cache.m_workspace = &workspace;
    cache.m_address = queue.text();
    cache.m_purpose = purpose;
    WEIR_ASSIGN(cache.m_database,
                storage::Database::open(path, format, storage::Database::Check::HeaderOnly));
    WEIR_TRY(makeShrinkable(*cache.m_database));
    return cache;
}

Result<> Cache::scan(const std::function<void(std::int64_t)> &progress, const std::stop_token &stop,
                     SequenceRange range) const
{
    constexpr std::size_t pageBytes = 4 << 20;
    const bool isWhole = range.first == 0 && range.last == INT64_MAX;
    const auto note = [this, isWhole, began = toUnixMs(now())](bool isComplete) {
        const auto update = [&] {
            m_database->run("REPLACE INTO scan VALUES (1, ?, ?)", began, isComplete);
            if (isComplete)
                m_database->run("DELETE FROM causes WHERE id NOT IN (SELECT cause FROM letters)");
        };
        return isWhole ? m_database->write(update, lazy) : Result<>();
    };
    std::vector<Message> page;
    std::size_t bytes = 0;
    std::int64_t seen = 0;
    const auto flush = [&](std::int64_t last) -> Result<> {
        if (seen == 0)
            WEIR_TRY(note(false));
        WEIR_TRY(store(page, {range.first, last}));
        progress(seen += std::ssize(page));
        page.clear();
        bytes = 0;
        range.first = last == INT64_MAX ? last : last + 1;
        if (seen > maxLetters)
            return fail(ErrorKind::TooLarge, "A scan holds the oldest {} only.",
                        counted(maxLetters, "message"));
        return {};
    };

    Result<> stored;
    const auto visit = [&](Message &letter) {
        const std::int64_t sequence = positionOf(letter).sequence;
        if (sequence > range.last)
            return false;
        bytes += page.emplace_back(std::move(letter)).size();
        if (page.size() >= dialect::limit::peekPage || bytes >= pageBytes)
            stored = flush(sequence);
        return stored.has_value();
    };
    Result<> peeked =
        workspace::peek(*m_workspace, m_address, INT64_MAX, visit, stop, range.first, m_purpose);
    if (!peeked && peeked.error().kind != ErrorKind::TooLarge) { // That is a partial scan.
        if (!m_workspace->capabilities().scans || stop.stop_requested())
            return peeked;
        // Here a look needs the queue to itself, and another desk's job may have it.
        return Failure(TeamView::read(*m_workspace, TeamView::Scope::WithJobs, stop)
                           .explained(peeked.error(), dialect::Address::parse(m_address)));
    }
    WEIR_TRY(stored);
    WEIR_TRY(flush(range.last));
    return peeked ? note(true) : peeked;
}

Result<> Cache::store(const std::vector<Message> &page, SequenceRange range) const
{
    const auto update = [&] {
        std::map<std::int64_t, std::int64_t> unseen;
        for (Rows row = m_database->query(
                 "SELECT sequence, digest FROM letters WHERE sequence BETWEEN ? AND ?", range.first,
                 range.last);
             row.next();)
            unseen[row.integer(0)] = row.integer(1);
        for (const Message &letter : page) {
            const std::string bytes = letter.encode();
            const auto digest =
                qFromLittleEndian<qint64>(Digest::of(bytes, causesVersion).bytes.data());
            const auto known = unseen.extract(positionOf(letter).sequence);
            if (!known || known.mapped() != digest)
                insert(letter, bytes, digest);
        }
        for (const auto &gone : unseen)
            erase(gone.first);
    };
    return m_database->write(update, lazy);
}

void Cache::insert(const Message &letter, const std::string &bytes, std::int64_t digest) const
{
    const Cause cause = Cause::of(letter);
    std::int64_t causeId = m_database->integer(
        "SELECT id FROM causes WHERE reason = ? AND pattern = ?", cause.reason, cause.pattern);
    if (causeId == 0) {
        m_database->run("INSERT INTO causes VALUES (NULL, ?, ?)", cause.reason, cause.pattern);
        causeId = m_database->lastRowId();
    }
    const dialect::Position position = positionOf(letter);
    Message envelope = letter;
    envelope.removeBody();
    m_database->run("REPLACE INTO letters VALUES (?, ?, ?, ?)", position.sequence,
                    position.enqueuedMs, causeId, digest);
    m_database->run("REPLACE INTO messages VALUES (?, ?, ?)", position.sequence,
                    Blob{envelope.encode()}, Blob{bytes});
    // A body can inflate a thousandfold. Such a text is left empty, and made for each search.
    constexpr std::size_t mostGrowth = 4;
    std::string text = searchTextOf(letter);
    if (text.size() > mostGrowth * bytes.size())
        text.clear();
    m_database->run("REPLACE INTO texts VALUES (?, ?)", position.sequence, Blob{text});
}

void Cache::erase(std::int64_t sequence) const
{
    m_database->run("DELETE FROM letters WHERE sequence = ?", sequence);
    m_database->run("DELETE FROM messages WHERE sequence = ?", sequence);
    m_database->run("DELETE FROM texts WHERE sequence = ?", sequence);
}

bool Cache::contains(std::int64_t sequence, std::string_view keptText,
                     const std::string &wanted) const
{
    if (!keptText.empty())
        return keptText.find(wanted) != std::string_view::npos;
    Rows row = m_database->query("SELECT message FROM messages WHERE sequence = ?", sequence);
    const Result<Message> letter = Message::parse(row.next() ? row.view(0) : "");
    return letter && searchTextOf(*letter).find(wanted) != std::string::npos;
}

Result<std::vector<std::int64_t>> Cache::search(const Query &query, Sieve &sieve,
                                                const std::stop_token &stop) const
{
    std::vector<std::int64_t> filtered;
    for (Rows row = m_database->query("SELECT sequence, envelope FROM messages");
         query.where && !stop.stop_requested() && row.next();) {
        const Result<Message> letter = Message::parse(row.view(1));
        WEIR_ASSIGN(const bool passes, letter ? sieve.filterSelects(*letter) : false);
        if (passes)
            filtered.push_back(row.integer(0));
    }
    if (query.contains.empty())
        return filtered;
    std::vector<std::int64_t> found;
    for (Rows row = m_database->query("SELECT sequence, text FROM texts");
         !stop.stop_requested() && row.next();) {
        const std::int64_t sequence = row.integer(0);
        if ((!query.where || std::ranges::binary_search(filtered, sequence))
            && contains(sequence, row.view(1), query.contains))
            found.push_back(sequence);
    }
    return found;
}

Result<Listing> Cache::list(const Query &query, const std::stop_token &stop) const
{
    Listing listing;
    Sieve sieve(query);
    Result<std::vector<std::int64_t>> found;
    WEIR_TRY(m_database->read([&] {
        if (Rows row = m_database->query("SELECT began, complete FROM scan"); row.next()) {
            listing.scanned = fromUnixMs(row.integer(0));
            listing.isComplete = row.integer(1) != 0;
        }
        listing.cached = m_database->integer("SELECT count(*) FROM letters");
        std::vector<Entry> entries;
        const auto take = [&](Rows &&row) {
            while (row.next()) {
                const Entry entry{row.integer(0), row.integer(1), row.integer(2)};
                if (!query.sequences.empty() && !query.sequences.contains(entry.sequence))
                    continue;
                entries.push_back(entry);
                listing.sequences.push_back(entry.sequence);
            }
        };
        if (!query.where && query.contains.empty()) {
            take(m_database->query("SELECT sequence, enqueued, cause FROM letters"));
        } else {
            found = search(query, sieve, stop);
            for (const std::int64_t sequence : found.value_or(std::vector<std::int64_t>()))
                take(m_database->query(
                    "SELECT sequence, enqueued, cause FROM letters WHERE sequence = ?", sequence));
        }
        for (auto &[id, group] : groupsOf(entries)) {
            if (Rows row = m_database->query("SELECT reason, pattern FROM causes WHERE id = ?", id);
                row.next())
                group.cause = {row.bytes(0), row.bytes(1)};
            listing.groups.push_back(std::move(group));
        }
    }));
    WEIR_TRY(unlessStopped(stop));
    WEIR_TRY(found);
    listing.hints = sieve.hints();
    std::ranges::stable_sort(listing.groups, std::greater(),
                             [](const Group &group) { return group.sequences.size(); });
    return listing;
}

Result<> Cache::read(std::span<const std::int64_t> sequences, const Visitor &visit) const
{
    Result<> outcome;
    WEIR_TRY(m_database->read([&] {
        for (auto next = sequences.begin(); outcome && next != sequences.end(); ++next) {
            Rows row = m_database->query("SELECT message FROM messages WHERE sequence = ?", *next);
            if (!row.next())
                continue;
            Result<Message> letter = Message::parse(row.view(0));
            outcome = letter ? visit(*letter) : Failure(letter.error());
        }
    }));
    return outcome;
}

Result<> Cache::remove(std::span<const std::int64_t> sequences) const
{
    const auto update = [&] {
        for (const std::int64_t sequence : sequences)
            erase(sequence);
    };
    return m_database->write(update, lazy);
}

} // namespace weir::deadletters
