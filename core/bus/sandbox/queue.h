#pragma once

#include "core/bus/sandbox/store.h"
#include "core/message/message.h"

#include "core/bus/sandbox/sessions.h"
#include <map>

namespace weir::sandbox {

/// They count from 1. What was never put into one, such as a scheduled message, is in partition 0.
constexpr int partitionCount = 16;

/// Names one lock on one message. Its 16 bytes are the delivery tag.
struct LockToken
{
    std::int64_t sequence = 0;
    std::uint64_t nonce = 0;

    static LockToken fromTag(std::string_view tag);
    std::string tag() const;
    auto operator<=>(const LockToken &) const = default;
};

/// The messages of a queue, subscription or dead-letter queue, and the locks on them.
/// Locks live in memory only: as on Azure, a restart of the bus frees them.
class Queue
{
public:
    struct Delivery
    {
        LockToken token;
        Message message;
    };

    Queue(Store &store, const QueueRecord &record) : m_store(store), m_record(record) {}

    const QueueRecord &record() const { return m_record; }
    void saveRecord();

    /// Gives an arriving message this queue's next position, without storing it.
    StoredMessage number(const Message &message, Timestamp time);
    /// Keeps the sequence number and the enqueued time.
    void put(const StoredMessage &message);
    /// Removes the message and gives it, unless it is locked or not there.
    std::optional<StoredMessage> takeFree(std::int64_t sequence);
    void clear();

    /// From now on it knows its messages' sessions.
    void indexSessions();
    /// Null until then.
    Sessions *sessions() { return m_sessions ? &*m_sessions : nullptr; }
    /// Locks the session's oldest free messages, for as long as its own lock lasts.
    std::vector<Delivery> lockNextOf(const std::string &session, std::size_t most);
    std::optional<std::string> sessionState(const std::string &id)
    {
        return m_store.sessionState(m_record.id, id);
    }
    void setSessionState(const std::string &id, const std::optional<std::string> &state)
    {
        m_store.saveSessionState(m_record.id, id, state);
    }

    /// Gives the message the next of the partition's own numbers, which is the one that clients
    /// see.
    void numberInPartition(Message &message, int partition);
    /// From now on it can find messages by those numbers.
    void indexPartitions();
    bool isPartitioned() const { return m_numbers.has_value(); }

    bool hasFreeMessages() const
    {
        return m_record.count - m_record.deferred > std::ssize(m_locks) - m_deferredLocks;
    }
    /// Locks the oldest free messages, up to a count and a few MiB.
    std::vector<Delivery> lockNext(std::size_t most, Timestamp until);
    /// Empty unless the message is deferred and free.
    std::optional<Delivery> lockDeferred(std::int64_t sequence, Timestamp until);
    /// If it is partitioned, only from the partition that the number lies in.
    std::vector<Message> peek(std::int64_t fromSequence, std::size_t most,
                              const std::optional<std::string> &session);
    /// By the number in its token.
    std::optional<StoredMessage> read(std::int64_t sequence);

    bool isLocked(const LockToken &token, Timestamp time) const;
    std::vector<LockToken> expiredLocks(Timestamp time) const;

    // These need a token of a lock that exists.
    void renew(const LockToken &token, Timestamp until);
    void release(const LockToken &token);
    void remove(const LockToken &token);
    /// Removes the message and gives it, to be put back changed, here or elsewhere.
    StoredMessage extract(const LockToken &token);

private:
    struct Lock
    {
        std::uint64_t nonce;
        Timestamp until;
        std::int64_t bytes;
        bool isDeferred;
    };

    std::optional<Delivery> lock(const StoredMessage &stored, Timestamp until);
    void unlock(const LockToken &token);
    void index(const StoredMessage &message);

    Store &m_store;
    QueueRecord m_record;
    bool m_recordChanged = false;
    std::map<std::int64_t, Lock> m_locks;
    std::optional<Sessions> m_sessions;
    /// If it is partitioned: from the number that clients see to the stored one.
    std::optional<std::map<std::int64_t, std::int64_t>> m_numbers;
    std::int64_t m_deferredLocks = 0;
    std::int64_t m_firstFree = 0; ///< Every message below this number is locked or deferred.
};

/// The stored message as a client gets it, with the broker's fields.
Message presented(const StoredMessage &stored);
/// Sets these application properties, leaving out any that is null.
StoredMessage withProperties(StoredMessage stored, const Properties &changes);

} // namespace weir::sandbox
