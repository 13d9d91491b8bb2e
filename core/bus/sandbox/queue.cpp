#include "core/bus/sandbox/queue.h"

#include "core/bus/dialect/names.h"

#include "core/bus/dialect/broker_fields.h"
#include "core/bus/dialect/partition.h"
#include <QRandomGenerator>
#include <QtEndian>

namespace weir::sandbox {
namespace {

constexpr std::size_t bytesAtOnce = 2 << 20;

std::int64_t shownNumberOf(const StoredMessage &stored)
{
    return dialect::positionOf(presented(stored))->sequence;
}

} // namespace

LockToken LockToken::fromTag(std::string_view tag)
{
    if (tag.size() != 16)
        return {};
    return {qFromBigEndian<qint64>(tag.data() + 8), qFromBigEndian<quint64>(tag.data())};
}

std::string LockToken::tag() const
{
    std::string bytes(16, '\0');
    qToBigEndian<quint64>(nonce, bytes.data());
    qToBigEndian<qint64>(sequence, bytes.data() + 8);
    return bytes;
}

Message presented(const StoredMessage &stored)
{
    // Only damage inside the file could fail here; the bytes then travel as a body.
    Result<Message> parsed = Message::parse(stored.bytes);
    Message message = parsed ? std::move(*parsed) : Message::withBody(stored.bytes);
    message.setHeader(Message::HeaderField::DeliveryCount, Value::uint32(stored.failedDeliveries));
    if (!message.annotation(dialect::annotation::sequenceNumber)) // It has one from its partition.
        message.setAnnotation(dialect::annotation::sequenceNumber, Value::int64(stored.sequence));
    message.setAnnotation(dialect::annotation::enqueuedTime, Value::time(stored.enqueued));
    if (stored.isDeferred)
        message.setAnnotation(dialect::annotation::messageState,
                              Value::int32(int(dialect::MessageState::Deferred)));
    return message;
}

StoredMessage withProperties(StoredMessage stored, const Properties &changes)
{
    Result<Message> message = Message::parse(stored.bytes);
    if (!message || changes.empty())
        return stored;
    for (const auto &[name, value] : changes) {
        if (!value.isNull())
            message->setProperty(name, value);
    }
    stored.bytes = message->encode();
    return stored;
}

void Queue::saveRecord()
{
    if (std::exchange(m_recordChanged, false))
        m_store.saveQueue(m_record);
}

StoredMessage Queue::number(const Message &message, Timestamp time)
{
    // Positions must rise even if the clock is set back.
    m_record.lastEnqueued = std::max(m_record.lastEnqueued, time);
    m_recordChanged = true;
    return {m_record.nextSequence++, m_record.lastEnqueued, 0, message.encode()};
}

void Queue::put(const StoredMessage &message)
{
    m_store.insert(m_record.id, message);
    ++m_record.count;
    m_record.deferred += message.isDeferred ? 1 : 0;
    m_record.bytes += std::int64_t(message.bytes.size());
    m_recordChanged = true;
    m_firstFree = std::min(m_firstFree, message.sequence);
    index(message);
}

void Queue::numberInPartition(Message &message, int partition)
{
    m_record.lastOfPartitions.resize(partitionCount);
    m_recordChanged = true;
    message.setAnnotation(dialect::annotation::partitionId, Value::int32(partition));
    message.setAnnotation(dialect::annotation::sequenceNumber,
                          Value::int64(dialect::startOfPartition(partition)
                                       + ++m_record.lastOfPartitions.at(partition - 1)));
}

void Queue::index(const StoredMessage &message)
{
    if (m_numbers)
        m_numbers->emplace(shownNumberOf(message), message.sequence);
    if (m_sessions && !message.isDeferred)
        m_sessions->add(dialect::sessionOf(Message::parse(message.bytes).value_or(Message())),
                        message.sequence);
}

void Queue::indexSessions()
{
    m_sessions.emplace();
    m_store.scan(m_record.id, 0, [this](const StoredMessage &stored) {
        index(stored);
        return true;
    });
}

void Queue::indexPartitions()
{
    m_numbers.emplace();
    m_store.scan(m_record.id, 0, [this](const StoredMessage &stored) {
        m_numbers->emplace(shownNumberOf(stored), stored.sequence);
        return true;
    });
}

std::optional<StoredMessage> Queue::read(std::int64_t sequence)
{
    std::optional<StoredMessage> message;
    m_store.scan(m_record.id, sequence, [&](StoredMessage &stored) {
        if (stored.sequence == sequence)
            message = std::move(stored);
        return false;
    });
    return message;
}

std::optional<StoredMessage> Queue::takeFree(std::int64_t sequence)
{
    std::optional<StoredMessage> stored = read(sequence);
    const std::optional<Delivery> delivery =
        stored ? lock(*stored, Timestamp::max()) : std::nullopt;
    if (!delivery)
        return std::nullopt;
    remove(delivery->token);
    return stored;
}

void Queue::clear()
{
    m_store.clear(m_record.id);
    m_record = {m_record.id};
    m_locks.clear();
    m_deferredLocks = 0;
    if (m_sessions)
        m_sessions.emplace();
    if (m_numbers)
        m_numbers->clear();
}

std::vector<Queue::Delivery> Queue::lockNextOf(const std::string &session, std::size_t most)
{
    std::vector<Delivery> deliveries;
    for (const std::int64_t sequence : m_sessions->messagesOf(session)) {
        if (deliveries.size() >= most)
            break;
        if (const auto stored = m_locks.contains(sequence) ? std::nullopt : read(sequence))
            deliveries.push_back(*lock(*stored, Timestamp::max()));
    }
    return deliveries;
}

std::vector<Queue::Delivery> Queue::lockNext(std::size_t most, Timestamp until)
{
    std::vector<Delivery> deliveries;
    if (most == 0 || !hasFreeMessages())
        return deliveries;
    std::size_t bytes = 0;
    m_store.scan(m_record.id, m_firstFree, [&](const StoredMessage &stored) {
        m_firstFree = stored.sequence + 1;
        std::optional<Delivery> delivery = stored.isDeferred ? std::nullopt : lock(stored, until);
        if (!delivery)
            return true;
        deliveries.push_back(std::move(*delivery));
        bytes += stored.bytes.size();
        return deliveries.size() < most && bytes < bytesAtOnce;
    });
    return deliveries;
}

std::optional<Queue::Delivery> Queue::lockDeferred(std::int64_t sequence, Timestamp until)
{
    if (m_numbers)
        sequence = m_numbers->contains(sequence) ? m_numbers->at(sequence) : 0;
    const std::optional<StoredMessage> stored = read(sequence);
    return stored && stored->isDeferred ? lock(*stored, until) : std::nullopt;
}

std::optional<Queue::Delivery> Queue::lock(const StoredMessage &stored, Timestamp until)
{
    const Lock taken{QRandomGenerator::global()->generate64(), until,
                     std::int64_t(stored.bytes.size()), stored.isDeferred};
    if (!m_locks.try_emplace(stored.sequence, taken).second)
        return std::nullopt;
    m_deferredLocks += stored.isDeferred ? 1 : 0;
    return Delivery{{stored.sequence, taken.nonce}, presented(stored)};
}

void Queue::unlock(const LockToken &token)
{
    m_deferredLocks -= m_locks.extract(token.sequence).mapped().isDeferred ? 1 : 0;
}

std::vector<Message> Queue::peek(std::int64_t fromSequence, std::size_t most,
                                 const std::optional<std::string> &session)
{
    std::vector<Message> messages;
    std::size_t bytes = 0;
    const auto take = [&](const StoredMessage &stored) {
        Message message = presented(stored);
        if (session && dialect::sessionOf(message) != *session)
            return true;
        messages.push_back(std::move(message));
        bytes += stored.bytes.size();
        return messages.size() < most && bytes < bytesAtOnce;
    };
    if (!m_numbers) {
        m_store.scan(m_record.id, fromSequence, take);
        return messages;
    }
    for (auto next = m_numbers->lower_bound(fromSequence);
         next != m_numbers->end()
         && dialect::partitionIdOf(next->first) == dialect::partitionIdOf(fromSequence);
         ++next) {
        const std::optional<StoredMessage> stored = read(next->second);
        if (!stored || !take(*stored))
            break;
    }
    return messages;
}

bool Queue::isLocked(const LockToken &token, Timestamp time) const
{
    const auto lock = m_locks.find(token.sequence);
    return lock != m_locks.end() && lock->second.nonce == token.nonce && time < lock->second.until;
}

std::vector<LockToken> Queue::expiredLocks(Timestamp time) const
{
    std::vector<LockToken> tokens;
    for (const auto &[sequence, lock] : m_locks) {
        if (lock.until <= time)
            tokens.push_back({sequence, lock.nonce});
    }
    return tokens;
}

void Queue::renew(const LockToken &token, Timestamp until)
{
    m_locks.at(token.sequence).until = until;
}

void Queue::release(const LockToken &token)
{
    unlock(token);
    m_firstFree = std::min(m_firstFree, token.sequence);
}

void Queue::remove(const LockToken &token)
{
    if (const auto stored = m_numbers ? read(token.sequence) : std::nullopt)
        m_numbers->erase(shownNumberOf(*stored));
    m_store.remove(m_record.id, token.sequence);
    if (m_sessions)
        m_sessions->remove(token.sequence);
    --m_record.count;
    m_record.deferred -= m_locks.at(token.sequence).isDeferred ? 1 : 0;
    m_record.bytes -= m_locks.at(token.sequence).bytes;
    m_recordChanged = true;
    unlock(token);
}

StoredMessage Queue::extract(const LockToken &token)
{
    StoredMessage message = read(token.sequence).value_or(StoredMessage());
    remove(token);
    return message;
}

} // namespace weir::sandbox
