#pragma once

#include "core/bus/dialect/entity.h"
#include "core/bus/endpoint.h"
#include "core/support/time.h"

#include <memory>
#include <optional>

namespace weir::storage {
class Database;
}

namespace weir::sandbox {

struct QueueRecord
{
    std::int64_t id = 0;
    std::int64_t nextSequence = 1;
    Timestamp lastEnqueued;
    std::int64_t count = 0;
    std::int64_t bytes = 0;
    std::int64_t deferred = 0;                  ///< Part of the count.
    std::vector<std::int64_t> lastOfPartitions; ///< The last number that each has given.
};

struct StoredMessage
{
    std::int64_t sequence = 0;
    Timestamp enqueued;
    int failedDeliveries = 0;
    std::string bytes;
    bool isDeferred = false;
    std::optional<Timestamp> due; ///< When it expires or, if it is scheduled, becomes active.
};

/// The sandbox's SQLite file. Owned by the sandbox's thread.
///
/// Changes gather in one transaction until `commit`. After a failure every call does nothing and
/// `commit` reports it, so callers need not check each step.
class Store
{
public:
    static Result<std::unique_ptr<Store>> open(const std::string &path,
                                               std::int64_t sequenceBase = 0);
    ~Store();

    Result<> commit();

    /// The key, made on first use, and the port of the last run.
    bus::Endpoint identity();
    void savePort(std::uint16_t port);

    std::vector<dialect::EntitySettings> entities();
    void saveEntity(const dialect::EntitySettings &settings);
    /// With its queues' records, but not their messages.
    void removeEntity(const std::string &path);
    /// As an Atom feed. Empty while its filter is its only rule; a new filter empties it.
    std::string rules(const std::string &subscription);
    void saveRules(const std::string &subscription, const std::string &feed);
    /// A retired subscription keeps its messages and gets no more, until it is saved again.
    bool isRetired(const std::string &subscription);
    void retire(const std::string &subscription);
    /// Made if it is missing.
    QueueRecord queue(const std::string &entity, dialect::SubQueue subQueue);
    QueueRecord scheduledQueue(const std::string &entity);
    void saveQueue(const QueueRecord &queue);

    void insert(std::int64_t queue, const StoredMessage &message);
    void remove(std::int64_t queue, std::int64_t sequence);
    /// Its messages and the state of its sessions.
    void clear(std::int64_t queue);
    /// The queue and the sequence number of some messages whose time has come, the earliest first.
    std::vector<std::pair<std::int64_t, std::int64_t>> due(Timestamp time);
    std::optional<std::string> sessionState(std::int64_t queue, const std::string &session);
    void saveSessionState(std::int64_t queue, const std::string &session,
                          const std::optional<std::string> &state);
    /// Visits in sequence order until `visit` gives false.
    void scan(std::int64_t queue, std::int64_t fromSequence,
              const std::function<bool(StoredMessage &)> &visit);

    /// False if the entity has seen the id and its window is still open at `time`.
    bool rememberId(const std::string &entity, const std::string &id, Timestamp time,
                    Timestamp until);
    void forgetIdsBefore(Timestamp time);

private:
    Store(std::unique_ptr<storage::Database> database, std::int64_t sequenceBase);
    std::int64_t rowId(std::int64_t queue, std::int64_t sequence) const;

    template<typename Function>
    void read(Function statements);
    template<typename Function>
    void write(Function statements);
    template<typename... Args>
    void change(const char *sql, const Args &...args);

    std::unique_ptr<storage::Database> m_database;
    std::int64_t m_sequenceBase;
    bool m_inTransaction = false;
    Result<> m_health;
};

} // namespace weir::sandbox
