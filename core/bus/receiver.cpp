#include "core/bus/receiver.h"

#include "core/bus/connection.h"
#include "core/bus/dialect/address.h"
#include "core/bus/dialect/names.h"
#include "core/bus/dialect/partition.h"
#include "core/bus/session_pool.h"

#include <algorithm>
#include <climits>

namespace weir::bus {
namespace {

/// On its way through a stage, a message is in memory about ten times over.
constexpr std::size_t prefetchBytes = 5 << 20;

} // namespace

dialect::Position Received::position() const
{
    return arrival ? arrival->position : dialect::positionOf(message).value_or(dialect::Position());
}

int Received::attempt() const
{
    const Value failures = message.header(Message::HeaderField::DeliveryCount);
    return arrival ? arrival->delivery
                   : int(std::min<std::int64_t>(failures.asInteger().value_or(0) + 1, INT_MAX));
}

Receiver::Receiver(Connection &connection, std::string address, Mode mode)
    : m_connection(connection), m_address(std::move(address)), m_mode(mode),
      m_chore(connection.chores().insert(connection.chores().end(), [this] { doChores(); })),
      m_recentBytes(dialect::limit::messageBytes)
{}

Receiver::~Receiver()
{
    connection().chores().erase(m_chore);
}

Result<std::unique_ptr<Receiver>> Receiver::open(Connection &connection, const std::string &address,
                                                 Mode mode)
{
    if (mode != Mode::Looking)
        WEIR_TRY(connection.endpoint().checkWritable());
    if (mode == Mode::Sessions && !connection.capabilities().sessions)
        return fail(ErrorKind::Refused, "{} has no message sessions.",
                    connection.capabilities().name);
    WEIR_TRY(connection.authorize(address));

    std::unique_ptr<Receiver> made(new Receiver(connection, address, mode));
    Receiver &receiver = *made;
    const Source::Handlers handlers{std::bind_front(&Receiver::arrive, &receiver),
                                    std::bind_front(&Receiver::noteAnswer, &receiver),
                                    [&receiver](const Source &source, const Error &reason) {
                                        if (!receiver.m_sessions || source.held > 0)
                                            receiver.abort(reason);
                                    }};
    if (mode != Mode::Sessions) {
        WEIR_ASSIGN(receiver.m_source,
                    connection.transport().openSource(connection, address,
                                                      mode == Mode::Plain ? Source::Use::Consuming
                                                                          : Source::Use::Holding,
                                                      handlers));
    }
    if (connection.capabilities().locks) {
        WEIR_ASSIGN(receiver.m_management, connection.openManagement(address));
    }
    if (mode == Mode::Sessions) {
        receiver.m_sessions =
            std::make_unique<SessionPool>(connection, address, *receiver.m_management, handlers);
        connection.flush(); // Its first link must come before any sender's.
    }
    return made;
}

std::size_t Receiver::mostAtOnce() const
{
    return prefetchBytes / m_recentBytes + 1;
}

void Receiver::prefetch(std::size_t limit)
{
    if (m_sessions)
        return;
    const std::size_t allowed = std::min(limit, mostAtOnce());
    m_source->keepWithin(allowed);
    const std::size_t credit = m_source->credit();
    const std::size_t wanted = allowed - std::min(m_held.size() + credit, allowed);
    const std::size_t burst = connection().maySpend() ? connection().budget().burst() : 0;
    const std::size_t granted = std::min(wanted, burst - std::min(credit, burst));
    m_heldBackLimit =
        granted < wanted && credit + granted < std::max<std::size_t>(burst, 1) ? limit : 0;
    if (granted > 0)
        m_source->grant(granted);
}

void Receiver::fetchSessions(std::size_t sessions, std::size_t messagesEach)
{
    if (m_sessions)
        m_sessions->setLimits(sessions, std::min(messagesEach, mostAtOnce() / sessions + 1));
}

void Receiver::fetch(std::size_t more)
{
    if (m_source) // A session gets credit for what was given back anyway.
        m_source->grant(std::min(more, mostAtOnce()));
}

void Receiver::stopFetching()
{
    m_heldBackLimit = 0;
    if (m_sessions)
        m_sessions->stopFetching();
    else if (!m_source->isDraining())
        m_source->stop();
}

bool Receiver::isFetching() const
{
    return !m_failure && (m_sessions ? m_sessions->isFetching() : m_source->isDraining());
}

Result<bool> Receiver::fetchAtHand(std::size_t most)
{
    WEIR_TRY(connection().awaitBudget());
    const Result<bool> hasMore =
        m_source->fetchAtHand(std::min({most, mostAtOnce(), connection().budget().burst()}));
    WEIR_TRY(health());
    return hasMore;
}

// A quorum queue puts what a consumer leaves behind after what earlier ones left, so two failures
// in a row rotate the messages. But an earlier message has always been handed out at least as
// often as a later one, and more often if it now stands behind it. So their counts restore the
// order.
Result<> Receiver::recoverOrder()
{
    constexpr std::size_t mostRecovered = 10'000;
    if (connection().capabilities().positions)
        return {};
    for (bool hasMore = true; hasMore && m_arrived.size() < mostRecovered
                              && (m_arrived.empty() || m_arrived.back().attempt() > 1);) {
        // Few beyond the last of them, since all that it fetches may have to go back again.
        WEIR_ASSIGN(hasMore, fetchAtHand(m_arrived.size() / 8 + 1));
    }
    std::vector<dialect::Position> positions;
    for (const Received &received : m_arrived)
        positions.push_back(received.position());
    std::ranges::stable_sort(m_arrived, std::greater(), &Received::attempt);
    for (std::size_t i = 0; i < positions.size(); ++i)
        m_arrived[i].arrival->position = positions[i];
    return {};
}

std::vector<Received> Receiver::take(std::size_t most)
{
    const auto end = m_arrived.begin() + std::ptrdiff_t(std::min(most, m_arrived.size()));
    std::vector<Received> taken(std::move_iterator(m_arrived.begin()), std::move_iterator(end));
    m_arrived.erase(m_arrived.begin(), end);
    return taken;
}

std::vector<Received> Receiver::takeAlike(std::size_t most)
{
    const auto partition =
        m_arrived.empty() ? std::nullopt : dialect::Partition::of(m_arrived.front().message);
    if (!partition)
        return take(most);
    const auto others =
        std::stable_partition(m_arrived.begin(), m_arrived.end(), [&](const Received &received) {
            return dialect::partitionKeyOf(received.message) == partition->key
                   && dialect::Partition::of(received.message) == partition;
        });
    return take(std::min(most, std::size_t(others - m_arrived.begin())));
}

Answer Receiver::settle(Lock lock, amqp::Outcome outcome, const std::string &transaction)
{
    using Kind = amqp::Outcome::Kind;
    if (m_failure)
        return Answer::of(Failure(*m_failure));
    if (m_mode == Mode::Looking && outcome.kind != Kind::Released)
        return Answer::of(fail(ErrorKind::Denied, "This receiver only looks."));
    const auto entry = m_held.find(lock);
    if (entry == m_held.end() || entry->second.source->isTakenBack(entry->second.delivery)) {
        forget(lock);
        return Answer::of(fail(ErrorKind::LockLost, "The bus has taken the message back."));
    }

    Held &held = entry->second;
    held.inTransaction = !transaction.empty();
    held.comesBack = outcome.kind == Kind::Released
                     || (outcome.kind == Kind::Modified && !outcome.undeliverable);
    outcome = connection().transport().translated(std::move(outcome));
    outcome.transaction = transaction;
    held.source->settle(held.delivery, outcome);
    if (connection().capabilities().locks)
        return held.answer.emplace();
    if (!held.inTransaction)
        forget(lock);
    return Answer::of(std::string());
}

void Receiver::forget(Lock lock)
{
    const auto entry = m_held.extract(lock);
    if (!entry)
        return;
    const Held &held = entry.mapped();
    m_locks.erase(held.delivery);
    held.source->forget(held.delivery);
    --held.source->held;
    held.source->owed += held.comesBack ? 1 : 0;
}

void Receiver::park(Lock lock)
{
    constexpr std::size_t locksPerRenewal = 250;
    const auto entry = m_sessions ? decltype(m_held)::node_type() : m_held.extract(lock);
    if (!entry)
        return;
    const Held &held = entry.mapped();
    m_locks.erase(held.delivery);
    ++m_parkedCount;
    if (m_management) {
        if (m_parked.empty() || m_parked.back().tags.size() >= locksPerRenewal
            || m_parked.back().lease.isRenewing())
            m_parked.emplace_back();
        m_parked.back().tags.push_back(held.source->tagOf(held.delivery));
        m_parked.back().lease.endNoLaterThan(held.lease);
    }
    held.source->park(held.delivery);
}

std::string Receiver::deliveryTag(Lock lock) const
{
    const auto entry = m_held.find(lock);
    return entry == m_held.end() ? std::string()
                                 : entry->second.source->tagOf(entry->second.delivery);
}

bool Receiver::holdsAny() const
{
    return std::ranges::any_of(m_held, [](const auto &entry) { return !entry.second.isAside; });
}

void Receiver::doubtLocks()
{
    const auto oldest =
        std::ranges::find_if(m_held, [](const auto &entry) { return !entry.second.answer; });
    if (oldest == m_held.end() || !m_management)
        return;
    leaseOf(oldest->second).doubt();
    m_locksHoldUntil = {};
}

Result<> Receiver::releaseAll()
{
    WEIR_TRY(health());
    m_heldBackLimit = 0;
    if (connection().capabilities().freesOnClose)
        return {};
    stopFetching(); // Unused credit would go on locking messages.
    WEIR_TRY(connection().waitUntil([this] { return !isFetching(); }));
    m_arrived.clear();

    m_parked.clear();
    const std::size_t parked = std::exchange(m_parkedCount, 0);
    if (parked > 0)
        m_source->releaseParked();
    for (bool hasMore = true; hasMore;) { // Some may have crossed a revocation.
        std::vector<Lock> locks;
        for (const auto &[lock, held] : m_held) {
            if (!held.answer || held.inTransaction)
                locks.push_back(lock);
        }
        for (const Lock lock : locks)
            settle(lock, settlement::release());
        WEIR_TRY(connection().waitUntil([&] {
            return m_failure || !m_arrived.empty()
                   || (m_held.empty() && (parked == 0 || !m_source->hasParked()));
        }));
        hasMore = !std::exchange(m_arrived, {}).empty();
    }
    if (parked > 0)
        m_source->held -= parked;
    return health();
}

void Receiver::arrive(Source &source, Delivery delivery, Result<Message> message, std::size_t bytes)
{
    m_recentBytes = std::max(bytes, m_recentBytes - m_recentBytes / 16);
    connection().spend(1);
    // Credit that was given for small messages must not be filled with large ones.
    m_excessBytes = source.credit() > mostAtOnce() ? m_excessBytes + bytes : 0;
    if (m_excessBytes > prefetchBytes / 2 && source.credit() * bytes > prefetchBytes)
        source.revoke();
    ++source.held;

    const Lock lock{++m_nextLock};
    m_locks[delivery] = lock;
    Held &held = m_held.emplace_hint(m_held.end(), lock, Held{delivery, &source})->second;
    if (m_management && !m_sessions) // A session's lock covers its messages.
        held.lease = Lease::until(message ? dialect::lockedUntil(*message) : std::nullopt);
    noteLease(held);
    std::optional<Arrival> arrival;
    if (message && !connection().capabilities().positions)
        arrival = m_arrivals.number(*message, connection().transport().earlierDeliveries(*message));
    if (message && !m_failure)
        m_arrived.push_back({lock, std::move(*message), arrival});
    else if (message || m_mode == Mode::Looking || m_mode == Mode::Picking
             || dialect::Address::parse(address()).subQueue != dialect::SubQueue::Main)
        park(lock);
    else
        settle(lock, settlement::deadLetter("MalformedMessage", message.error().message));
}

void Receiver::noteAnswer(Delivery delivery, const amqp::Outcome &outcome, bool isFinal)
{
    const auto entry = m_locks.find(delivery);
    if (entry == m_locks.end())
        return;
    const Held &held = m_held.at(entry->second);
    if (!held.answer || (!isFinal && !held.inTransaction))
        return;

    // The bus may echo our own dead-letter outcome.
    const std::string &condition = outcome.error.name;
    const bool refused = !condition.empty() && condition != dialect::condition::deadLetter;
    if (refused) {
        Error error = connection().noteRefusal(outcome.error, held.inTransaction);
        if (error.kind == ErrorKind::NotFound)
            error.kind = ErrorKind::LockLost;
        held.answer->resolve(Failure(error));
    } else {
        held.answer->resolve(std::string());
    }
    if (isFinal && (refused || !held.inTransaction))
        forget(entry->second);
}

void Receiver::abort(const Error &reason)
{
    m_failure = m_failure.value_or(reason);
    m_arrived.clear();
    for (const auto &[lock, held] : m_held) {
        if (held.answer)
            held.answer->resolve(Failure(reason));
    }
}

void Receiver::doChores()
{
    if (m_failure || !m_management)
        return;
    if (m_sessions) {
        if (const Result<> state =
                connection().health().and_then([this] { return m_sessions->steer(); });
            !state)
            return abort(state.error());
    } else if (isHeldBack()) {
        prefetch(m_heldBackLimit);
    }
    if (SteadyClock::now() >= m_nextRenewals || now() >= m_locksHoldUntil)
        keepLocks();
}

// One request for each lock at work, so that a lost one cannot keep the others from being renewed.
// Parked locks are too many for that, and one that runs out only comes round to be parked again.
void Receiver::keepLocks()
{
    const auto time = SteadyClock::now();
    m_nextRenewals = time + Milliseconds(80);
    m_locksHoldUntil = Timestamp::max();
    for (auto &[lock, held] : m_held) {
        held.lease.keep(time,
                        [&, &own = held] { return renew({own.source->tagOf(own.delivery)}); });
        noteLease(held);
    }
    for (Parked &group : m_parked)
        group.lease.keep(time, [&] { return renew(group.tags); });
}

Lease &Receiver::leaseOf(Held &held)
{
    return held.source->sessionLease ? *held.source->sessionLease : held.lease;
}

// The renewal of a message that is being settled fails as a matter of course.
void Receiver::noteLease(Held &held)
{
    if (held.answer)
        return;
    m_locksHoldUntil = std::min(m_locksHoldUntil, leaseOf(held).certainUntil());
    m_hasLostALock = m_hasLostALock || leaseOf(held).isLost();
}

Management::Renewal Receiver::renew(const std::vector<std::string> &tags) const
{
    return m_management->renewLocks(tags, m_source ? m_source->linkName() : std::string());
}

} // namespace weir::bus
