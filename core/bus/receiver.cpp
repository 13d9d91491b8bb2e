#include "core/bus/receiver.h"

#include "core/amqp/transfer.h"
#include "core/base/text.h"
#include "core/dialect/broker_fields.h"
#include "core/dialect/conditions.h"
#include "core/dialect/names.h"

#include <proton/engine.h>

namespace weir::bus {
namespace {

using namespace std::chrono_literals;
using Kind = amqp::Outcome::Kind;

constexpr std::size_t prefetchBytes = 8 << 20;

/// Half-way to the lock's end. The upper bound keeps usual locks safe when clocks disagree.
SteadyClock::time_point renewalTime(std::optional<Timestamp> lockEnd)
{
    constexpr Milliseconds soonest = 200ms;
    constexpr Milliseconds latest = 10s;
    const Milliseconds wait = lockEnd ? (*lockEnd - now()) / 2 : latest;
    return SteadyClock::now() + std::clamp(wait, soonest, latest);
}

} // namespace

amqp::Outcome settlement::complete()
{
    return amqp::Outcome::accepted();
}

amqp::Outcome settlement::abandon()
{
    return {Kind::Modified};
}

amqp::Outcome settlement::release()
{
    return amqp::Outcome::released();
}

amqp::Outcome settlement::deadLetter(std::string_view reason, std::string_view description)
{
    constexpr std::size_t maxBytes = 4000; // The bus allows 4,096 characters.
    amqp::Outcome outcome = amqp::Outcome::rejected({dialect::condition::deadLetter});
    outcome.details = {
        {dialect::deadLetterReason, Value::text(shortened(reason, maxBytes))},
        {dialect::deadLetterDescription, Value::text(shortened(description, maxBytes))}};
    return outcome;
}

Receiver::Receiver(Connection &connection, const std::string &address)
    : Link(connection, Direction::Receiving, address), m_recentBytes(dialect::limit::messageBytes)
{
    pn_link_set_snd_settle_mode(link(), PN_SND_UNSETTLED);
    pn_link_set_rcv_settle_mode(link(), PN_RCV_SECOND);
}

Result<std::unique_ptr<Receiver>> Receiver::open(Connection &connection, const std::string &address)
{
    WEIR_TRY(connection.authorize(address));
    std::unique_ptr<Receiver> receiver(new Receiver(connection, address));
    WEIR_TRY(receiver->attach());
    WEIR_ASSIGN(receiver->m_management, Management::open(connection, address));
    return receiver;
}

void Receiver::prefetch(std::size_t limit)
{
    limit = std::min(limit, prefetchBytes / m_recentBytes + 1);
    const std::size_t promised = m_held.size() + pn_link_credit(link());
    if (promised < limit)
        pn_link_flow(link(), int(limit - promised));
}

void Receiver::fetchOne()
{
    pn_link_flow(link(), 1);
}

std::vector<Received> Receiver::take(std::size_t most)
{
    const auto end = m_arrived.begin() + std::ptrdiff_t(std::min(most, m_arrived.size()));
    std::vector<Received> taken(std::move_iterator(m_arrived.begin()), std::move_iterator(end));
    m_arrived.erase(m_arrived.begin(), end);
    return taken;
}

Answer Receiver::settle(Lock lock, amqp::Outcome outcome, const std::string &transaction)
{
    if (const Result<> state = health(); !state)
        return Answer::of(Failure(state.error()));
    const auto entry = m_held.find(lock);
    if (entry == m_held.end() || pn_delivery_settled(entry->second.delivery)) {
        forget(lock);
        return Answer::of(fail(ErrorKind::LockLost, "The bus has taken the message back."));
    }
    Held &held = entry->second;
    held.inTransaction = !transaction.empty();
    outcome.transaction = transaction;
    amqp::setOutcome(held.delivery, outcome);
    return held.answer.emplace();
}

void Receiver::forget(Lock lock)
{
    if (const auto entry = m_held.extract(lock)) {
        m_locks.erase(entry.mapped().delivery);
        pn_delivery_settle(entry.mapped().delivery);
    }
}

void Receiver::park(Lock lock)
{
    constexpr std::size_t locksPerRenewal = 250;
    const auto entry = m_held.extract(lock);
    if (!entry)
        return;
    const Held &held = entry.mapped();
    m_locks.erase(held.delivery);
    if (m_parked.empty() || m_parked.back().deliveries.size() >= locksPerRenewal
        || m_parked.back().lease.renewal)
        m_parked.push_back({{}, {held.lease.renewAt}});
    Parked &group = m_parked.back();
    group.deliveries.push_back(held.delivery);
    group.lease.renewAt = std::min(group.lease.renewAt, held.lease.renewAt);
    ++m_parkedCount;
}

std::string Receiver::deliveryTag(Lock lock) const
{
    const auto entry = m_held.find(lock);
    return entry == m_held.end() ? std::string() : std::string(amqp::tagOf(entry->second.delivery));
}

Result<> Receiver::releaseAll()
{
    // Unused credit would go on locking messages; draining takes it back.
    WEIR_TRY(health());
    pn_link_drain(link(), 0);
    WEIR_TRY(connection().waitUntil([this] { return !health() || !pn_link_draining(link()); }));
    m_arrived.clear();
    for (const Parked &group : std::exchange(m_parked, {})) {
        for (pn_delivery_t *delivery : group.deliveries) {
            const Lock lock{++m_nextLock};
            m_locks[delivery] = lock;
            m_held[lock] = {delivery, {SteadyClock::time_point::max()}};
        }
    }
    m_parkedCount = 0;
    std::vector<Lock> locks;
    for (const auto &[lock, held] : m_held) {
        if (!held.answer || held.inTransaction)
            locks.push_back(lock);
    }
    for (const Lock lock : locks)
        settle(lock, settlement::release());
    WEIR_TRY(connection().waitUntil([this] { return !health() || m_held.empty(); }));
    return health();
}

void Receiver::handle(pn_delivery_t *delivery)
{
    if (amqp::hasArrived(delivery))
        return arrive(delivery);
    if (const auto entry = m_locks.find(delivery); entry != m_locks.end())
        confirm(entry->second, m_held.at(entry->second));
}

void Receiver::arrive(pn_delivery_t *delivery)
{
    if (pn_delivery_aborted(delivery))
        return pn_delivery_settle(delivery);
    const std::string bytes = amqp::takeBytes(delivery);
    m_recentBytes = std::max(bytes.size(), m_recentBytes - m_recentBytes / 16);
    Result<Message> message = Message::parse(bytes);
    const Lock lock{++m_nextLock};
    m_locks[delivery] = lock;
    m_held[lock] = {delivery,
                    {renewalTime(message ? dialect::lockedUntil(*message) : std::nullopt)}};
    if (message)
        m_arrived.push_back({lock, std::move(*message)});
    else
        settle(lock, settlement::deadLetter("MalformedMessage", message.error().message));
}

void Receiver::confirm(Lock lock, const Held &held)
{
    const amqp::Outcome outcome = amqp::remoteOutcome(held.delivery);
    const bool isFinal = pn_delivery_settled(held.delivery);
    if (!held.answer || (!isFinal && !held.inTransaction))
        return;

    // The bus may echo our own dead-letter outcome.
    const std::string &condition = outcome.error.name;
    const bool refused = !condition.empty() && condition != dialect::condition::deadLetter;
    if (refused) {
        Error error = dialect::errorFrom(condition, outcome.error.description);
        if (error.kind == ErrorKind::NotFound)
            error.kind = ErrorKind::LockLost;
        held.answer->resolve(Failure(error));
    } else {
        held.answer->resolve(std::string());
    }
    if (isFinal && (refused || !held.inTransaction))
        forget(lock);
}

void Receiver::abort(const Error &reason)
{
    m_arrived.clear();
    for (const auto &[lock, held] : m_held) {
        if (held.answer)
            held.answer->resolve(Failure(reason));
    }
}

// One request for each lock at work, so that a lost one cannot keep the others from being renewed.
// Parked locks are too many for that, and one that runs out only comes round to be parked again.
void Receiver::keepHouse()
{
    if (!m_management || !health())
        return;
    const auto time = SteadyClock::now();
    for (auto &[lock, held] : m_held)
        renew(held.lease, {&held.delivery, 1}, time);
    for (Parked &group : m_parked)
        renew(group.lease, group.deliveries, time);
}

void Receiver::renew(Lease &lease, std::span<pn_delivery_t *const> deliveries,
                     SteadyClock::time_point time)
{
    if (!lease.renewal && time >= lease.renewAt) {
        std::vector<std::string> tags;
        for (pn_delivery_t *delivery : deliveries)
            tags.emplace_back(amqp::tagOf(delivery));
        lease.renewal = m_management->renewLocks(tags, name());
    }
    const auto lockEnd = lease.renewal ? lease.renewal() : std::nullopt;
    if (!lockEnd)
        return;
    const bool isLost = !*lockEnd && lockEnd->error().kind == ErrorKind::LockLost;
    lease = {isLost ? SteadyClock::time_point::max() : renewalTime(lockEnd->value_or(now() + 2s))};
}

} // namespace weir::bus
