#include "core/bus/sandbox/store.h"

#include "core/bus/servicebus/sas_token.h"
#include "core/bus/servicebus/transport.h"
#include "core/support/digest.h"
#include "core/support/storage/database.h"
#include "core/support/text.h"
#include <array>
#include <fmt/format.h>
#include <iterator>
#include <sstream>

namespace weir::sandbox {
namespace {

using storage::Blob;
using storage::Rows;

// A message's row id is its queue and its sequence number, so each queue is one run of rows and
// needs no index.
constexpr int sequenceBits = 44;
constexpr std::int64_t lastSequence = (std::int64_t(1) << sequenceBits) - 1;

constexpr std::array migrations{
    R"(
    ALTER TABLE entities ADD time_to_live_seconds INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE entities ADD dead_letters_expired INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE entities ADD partitioned INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE entities ADD availability INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE entities ADD rules TEXT NOT NULL DEFAULT '';
    ALTER TABLE messages ADD due INTEGER;
    CREATE INDEX messages_by_due ON messages (due) WHERE due IS NOT NULL;
    CREATE TABLE session_states (
        queue INTEGER NOT NULL, session TEXT NOT NULL, state BLOB NOT NULL,
        PRIMARY KEY (queue, session));
)",
    "ALTER TABLE queues ADD last_of_partitions TEXT NOT NULL DEFAULT '';"};

constexpr storage::Format format{"sandbox", 0x57655362, 3, R"(
    CREATE TABLE identity (key_name TEXT NOT NULL, key TEXT NOT NULL, port INTEGER NOT NULL);
    CREATE TABLE entities (
        path TEXT NOT NULL UNIQUE COLLATE NOCASE, kind INTEGER NOT NULL,
        max_deliveries INTEGER NOT NULL, lock_seconds INTEGER NOT NULL,
        duplicate_window_seconds INTEGER NOT NULL, sessions INTEGER NOT NULL,
        forward_to TEXT NOT NULL, filter TEXT NOT NULL, forward_dead_letters_to TEXT NOT NULL,
        max_message_kilobytes INTEGER NOT NULL, retired INTEGER NOT NULL);
    CREATE TABLE queues (
        id INTEGER PRIMARY KEY, entity TEXT NOT NULL COLLATE NOCASE, sub_queue INTEGER NOT NULL,
        next_sequence INTEGER NOT NULL DEFAULT 1, last_enqueued INTEGER NOT NULL DEFAULT 0,
        count INTEGER NOT NULL DEFAULT 0, bytes INTEGER NOT NULL DEFAULT 0,
        deferred INTEGER NOT NULL DEFAULT 0, UNIQUE (entity, sub_queue));
    CREATE TABLE messages (
        id INTEGER PRIMARY KEY, enqueued INTEGER NOT NULL, failed_deliveries INTEGER NOT NULL,
        deferred INTEGER NOT NULL, content BLOB NOT NULL);
    CREATE TABLE seen_ids (
        entity TEXT NOT NULL COLLATE NOCASE, id TEXT NOT NULL, until INTEGER NOT NULL,
        PRIMARY KEY (entity, id)) WITHOUT ROWID;
    CREATE INDEX seen_ids_by_time ON seen_ids (until);
)", 8, 4, migrations};

} // namespace

Store::Store(std::unique_ptr<storage::Database> database, std::int64_t sequenceBase)
    : m_database(std::move(database)), m_sequenceBase(sequenceBase)
{}

std::int64_t Store::rowId(std::int64_t queue, std::int64_t sequence) const
{
    return queue << sequenceBits
           | (std::clamp(sequence, m_sequenceBase, m_sequenceBase + lastSequence) - m_sequenceBase);
}

Store::~Store() = default;

Result<std::unique_ptr<Store>> Store::open(const std::string &path, std::int64_t sequenceBase)
{
    WEIR_ASSIGN(auto database, storage::Database::open(path, format));
    return std::unique_ptr<Store>(new Store(std::move(database), sequenceBase));
}

template<typename Function>
void Store::read(Function statements)
{
    if (m_health)
        m_health = m_database->attempt(statements);
}

template<typename Function>
void Store::write(Function statements)
{
    read([&] {
        if (!std::exchange(m_inTransaction, true))
            m_database->run("BEGIN IMMEDIATE");
        statements();
    });
}

template<typename... Args>
void Store::change(const char *sql, const Args &...args)
{
    write([&] { m_database->run(sql, args...); });
}

Result<> Store::commit()
{
    if (std::exchange(m_inTransaction, false))
        read([this] { m_database->run("COMMIT"); });
    return std::exchange(m_health, {});
}

bus::Endpoint Store::identity()
{
    bus::Endpoint endpoint{
        .host = "127.0.0.1", .useTls = false, .transport = &servicebus::transport()};
    read([&] {
        if (Rows row = m_database->query("SELECT key_name, key, port FROM identity"); row.next()) {
            endpoint.keyName = row.bytes(0);
            endpoint.key = row.bytes(1);
            endpoint.port = std::uint16_t(row.integer(2));
        }
    });
    if (endpoint.key.empty()) {
        endpoint.keyName = std::string(servicebus::sandboxKeyPrefix) + toHex(randomBytes(6));
        endpoint.key = toBase64(randomBytes(32));
        change("INSERT INTO identity VALUES (?, ?, 0)", endpoint.keyName, endpoint.key);
    }
    return endpoint;
}

void Store::savePort(std::uint16_t port)
{
    change("UPDATE identity SET port = ?1 WHERE port <> ?1", port);
}

std::vector<dialect::EntitySettings> Store::entities()
{
    std::vector<dialect::EntitySettings> entities;
    read([&] {
        Rows rows = m_database->query(
            "SELECT kind, path, max_deliveries, lock_seconds, duplicate_window_seconds, sessions,"
            " forward_to, filter, forward_dead_letters_to, max_message_kilobytes, "
            "time_to_live_seconds,"
            " dead_letters_expired, partitioned, availability FROM entities ORDER BY rowid");
        while (rows.next())
            entities.push_back({dialect::EntityKind(rows.integer(0)), rows.bytes(1),
                                int(rows.integer(2)), std::chrono::seconds(rows.integer(3)),
                                std::chrono::seconds(rows.integer(4)), rows.integer(5) != 0,
                                rows.bytes(6), rows.bytes(7), rows.bytes(8), int(rows.integer(9)),
                                std::chrono::seconds(rows.integer(10)), rows.integer(11) != 0,
                                rows.integer(12) != 0, dialect::Availability(rows.integer(13))});
    });
    return entities;
}

void Store::saveEntity(const dialect::EntitySettings &settings)
{
    change("REPLACE INTO entities VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, ?, ?, ?, ?,"
           " coalesce((SELECT rules FROM entities WHERE path = ?1 AND filter = ?8), ''))",
           settings.path, int(settings.kind), settings.maxDeliveries, settings.lockDuration.count(),
           settings.duplicateWindow.count(), int(settings.requiresSession), settings.forwardTo,
           settings.filter, settings.forwardDeadLettersTo, settings.maxMessageKilobytes,
           settings.timeToLive.count(), int(settings.deadLettersExpired),
           int(settings.isPartitioned), int(settings.availability));
}

void Store::removeEntity(const std::string &path)
{
    change("DELETE FROM entities WHERE path = ?", path);
    change("DELETE FROM queues WHERE entity = ?", path);
    change("DELETE FROM seen_ids WHERE entity = ?", path);
}

std::string Store::rules(const std::string &subscription)
{
    std::string feed;
    read([&] {
        if (Rows row = m_database->query("SELECT rules FROM entities WHERE path = ?", subscription);
            row.next())
            feed = row.bytes(0);
    });
    return feed;
}

void Store::saveRules(const std::string &subscription, const std::string &feed)
{
    change("UPDATE entities SET rules = ? WHERE path = ?", feed, subscription);
}

bool Store::isRetired(const std::string &subscription)
{
    bool retired = false;
    read([&] {
        retired =
            m_database->integer("SELECT retired FROM entities WHERE path = ?", subscription) != 0;
    });
    return retired;
}

void Store::retire(const std::string &subscription)
{
    change("UPDATE entities SET retired = 1 WHERE path = ? AND NOT retired", subscription);
}

QueueRecord Store::queue(const std::string &entity, dialect::SubQueue subQueue)
{
    QueueRecord queue;
    read([&] {
        Rows row =
            m_database->query("SELECT id, next_sequence, last_enqueued, count, bytes, deferred,"
                              " last_of_partitions FROM queues WHERE entity = ? AND sub_queue = ?",
                              entity, int(subQueue));
        if (!row.next())
            return;
        queue = {row.integer(0), row.integer(1), fromUnixMs(row.integer(2)),
                 row.integer(3), row.integer(4), row.integer(5)};
        std::istringstream numbers(row.bytes(6));
        queue.lastOfPartitions.assign(std::istream_iterator<std::int64_t>(numbers), {});
    });
    if (queue.id == 0)
        write([&] {
            m_database->run("INSERT INTO queues (entity, sub_queue) VALUES (?, ?)", entity,
                            int(subQueue));
            queue.id = m_database->lastRowId();
        });
    queue.nextSequence += m_sequenceBase;
    return queue;
}

QueueRecord Store::scheduledQueue(const std::string &entity)
{
    return queue(entity, dialect::SubQueue(int(dialect::SubQueue::TransferDeadLetters) + 1));
}

void Store::saveQueue(const QueueRecord &queue)
{
    change("UPDATE queues SET next_sequence = ?, last_enqueued = ?, count = ?,"
           " bytes = ?, deferred = ?, last_of_partitions = ? WHERE id = ?",
           queue.nextSequence - m_sequenceBase, toUnixMs(queue.lastEnqueued), queue.count,
           queue.bytes, queue.deferred, fmt::format("{}", fmt::join(queue.lastOfPartitions, " ")),
           queue.id);
}

void Store::insert(std::int64_t queue, const StoredMessage &message)
{
    change("INSERT INTO messages VALUES (?, ?, ?, ?, ?, nullif(?, 0))",
           rowId(queue, message.sequence), toUnixMs(message.enqueued), message.failedDeliveries,
           int(message.isDeferred), Blob{message.bytes},
           toUnixMs(message.due.value_or(Timestamp())));
}

void Store::remove(std::int64_t queue, std::int64_t sequence)
{
    change("DELETE FROM messages WHERE id = ?", rowId(queue, sequence));
}

void Store::clear(std::int64_t queue)
{
    change("DELETE FROM messages WHERE id BETWEEN ? AND ?", rowId(queue, 0),
           rowId(queue, INT64_MAX));
    change("DELETE FROM session_states WHERE queue = ?", queue);
}

std::vector<std::pair<std::int64_t, std::int64_t>> Store::due(Timestamp time)
{
    std::vector<std::pair<std::int64_t, std::int64_t>> found;
    read([&] {
        for (Rows row = m_database->query(
                 "SELECT id FROM messages WHERE due <= ? ORDER BY due, id LIMIT 5000",
                 toUnixMs(time));
             row.next();)
            found.emplace_back(row.integer(0) >> sequenceBits,
                               m_sequenceBase + (row.integer(0) & lastSequence));
    });
    return found;
}

std::optional<std::string> Store::sessionState(std::int64_t queue, const std::string &session)
{
    std::optional<std::string> state;
    read([&] {
        if (Rows row = m_database->query(
                "SELECT state FROM session_states WHERE queue = ? AND session = ?", queue, session);
            row.next())
            state = row.bytes(0);
    });
    return state;
}

void Store::saveSessionState(std::int64_t queue, const std::string &session,
                             const std::optional<std::string> &state)
{
    if (state)
        change("REPLACE INTO session_states VALUES (?, ?, ?)", queue, session, Blob{*state});
    else
        change("DELETE FROM session_states WHERE queue = ? AND session = ?", queue, session);
}

void Store::scan(std::int64_t queue, std::int64_t fromSequence,
                 const std::function<bool(StoredMessage &)> &visit)
{
    read([&] {
        Rows rows = m_database->query(
            "SELECT id, enqueued, failed_deliveries, content, deferred, due FROM messages"
            " WHERE id BETWEEN ? AND ? ORDER BY id",
            rowId(queue, fromSequence), rowId(queue, INT64_MAX));
        while (rows.next()) {
            StoredMessage message{m_sequenceBase + (rows.integer(0) & lastSequence),
                                  fromUnixMs(rows.integer(1)), int(rows.integer(2)), rows.bytes(3),
                                  rows.integer(4) != 0};
            if (rows.integer(5) != 0)
                message.due = fromUnixMs(rows.integer(5));
            if (!visit(message))
                break;
        }
    });
}

bool Store::rememberId(const std::string &entity, const std::string &id, Timestamp time,
                       Timestamp until)
{
    bool isNew = true;
    write([&] {
        isNew = m_database->run("INSERT INTO seen_ids VALUES (?1, ?2, ?3)"
                                " ON CONFLICT DO UPDATE SET until = ?3 WHERE until <= ?4",
                                entity, id, toUnixMs(until), toUnixMs(time))
                > 0;
    });
    return isNew;
}

void Store::forgetIdsBefore(Timestamp time)
{
    bool any = false;
    read([&] {
        any = m_database->integer("SELECT 1 FROM seen_ids WHERE until < ?", toUnixMs(time)) != 0;
    });
    if (any)
        change("DELETE FROM seen_ids WHERE until < ?", toUnixMs(time));
}

} // namespace weir::sandbox
