#include "core/bus/sandbox/broker.h"

#include "core/bus/dialect/broker_fields.h"
#include "core/bus/dialect/conditions.h"
#include "core/bus/dialect/partition.h"
#include "core/support/text.h"

#include <QRandomGenerator>

#include <algorithm>

namespace weir::sandbox {
namespace {

using namespace dialect;
using Kind = amqp::Outcome::Kind;

auto lockLost()
{
    return refuse(condition::lockLost, "The lock has expired, or the message was settled already.");
}

} // namespace

Result<std::unique_ptr<Broker>> Broker::load(Store &store, Clock clock,
                                             const std::vector<EntitySettings> &wanted)
{
    std::unique_ptr<Broker> broker(new Broker(store, std::move(clock)));
    WEIR_TRY(broker->m_entities.load(wanted));
    WEIR_TRY(store.commit());
    return broker;
}

Ruling<Place> Broker::find(const Address &address)
{
    Entity *found = m_entities.find(address.entity);
    if (!found)
        return missingEntity(address.entity);
    if (found->queues.empty() && address.subQueue != SubQueue::Main)
        return refuse(condition::notFound,
                      "'{}' is a topic; its subscriptions have the dead letters.",
                      found->settings.path);
    return Place{found, address.subQueue};
}

std::vector<EntityStatus> Broker::entities() const
{
    std::vector<EntityStatus> all;
    for (const auto &[path, entity] : m_entities.all())
        all.push_back(statusOf(entity));
    return all;
}

Result<> Broker::create(const dialect::EntitySettings &settings)
{
    const Ruling<Entity *> created = m_entities.create(settings);
    if (!created)
        return Failure(dialect::errorFrom(created.error().name, created.error().description));
    return {};
}

EntityStatus Broker::statusOf(const Entity &entity) const
{
    EntityStatus status{entity.settings, {}, m_faults.disabled.contains(entity.settings.path)};
    if (const std::vector<Queue> &queues = entity.queues; !queues.empty())
        status.counts = {queues[0].record().count, queues[1].record().count,
                         queues[2].record().count};
    status.counts.scheduled = entity.scheduled ? entity.scheduled->record().count : 0;
    for (const Queue &queue : entity.queues)
        status.counts.bytes += queue.record().bytes;
    if (auto &lifetime = status.settings.timeToLive;
        m_faults.tier == "Basic" && (lifetime.count() == 0 || lifetime > limit::basicTimeToLive))
        lifetime = limit::basicTimeToLive;
    if (m_faults.listsInLowerCase)
        status.settings.path = caseFolded(status.settings.path);
    return status;
}

void Broker::strikeAt(Place place, const LockToken &token, const amqp::Outcome &outcome)
{
    if (outcome.kind == Kind::Accepted && place.entity->settings.path == m_faults.completionsFailOn
        && QRandomGenerator::global()->generateDouble() < m_faults.completionFailureShare
        && place.queue().isLocked(token, time()))
        place.queue().release(token);
}

Ruling<> Broker::maySettle(Place place, const LockToken &token, const amqp::Outcome &outcome) const
{
    if (!place.queue().isLocked(token, time()))
        return lockLost();
    if (!outcome.transaction.empty() && place.subQueue != SubQueue::Main
        && m_faults.deadLetterTransactions == Faults::Refusal::OnSettlement)
        return refuse(condition::notAllowed,
                      "A dead-letter queue cannot take part in a transaction.");
    if (outcome.kind == Kind::Rejected && place.subQueue != SubQueue::Main)
        return refuse(condition::notAllowed, "A dead letter cannot be dead-lettered again.");
    return {};
}

void Broker::settle(Place place, const LockToken &token, const amqp::Outcome &outcome)
{
    Queue &queue = place.queue();
    if (outcome.kind == Kind::Accepted) {
        queue.remove(token);
    } else if (outcome.kind == Kind::Modified && outcome.undeliverable) {
        StoredMessage message = withProperties(queue.extract(token), outcome.details);
        message.isDeferred = true;
        message.due.reset();
        queue.put(message);
    } else if (outcome.kind == Kind::Modified) {
        abandon(place, token, outcome.details);
    } else if (outcome.kind == Kind::Rejected) {
        m_router.deadLetter(*place.entity, withProperties(queue.extract(token), outcome.details));
    } else {
        queue.release(token);
    }
}

void Broker::abandon(Place place, const LockToken &token, const Properties &changes)
{
    Queue &queue = place.queue();
    const bool isMain = place.subQueue == SubQueue::Main;
    if (!isMain && changes.empty() && !m_faults.countsDeadLetterDeliveries)
        return queue.release(token);
    StoredMessage message = withProperties(queue.extract(token), changes);
    const int most = place.entity->settings.maxDeliveries;
    message.failedDeliveries += isMain || m_faults.countsDeadLetterDeliveries ? 1 : 0;
    if (!isMain || message.failedDeliveries < most)
        return queue.put(message);
    const std::string description =
        fmt::format("Message could not be consumed after {} delivery attempts.", most);
    m_router.deadLetter(*place.entity, std::move(message), "MaxDeliveryCountExceeded", description);
}

Ruling<Timestamp> Broker::renew(Place place, const LockToken &token)
{
    if (!place.queue().isLocked(token, time()))
        return lockLost();
    const Timestamp until = time() + place.entity->settings.lockDuration;
    place.queue().renew(token, until);
    return until;
}

void Broker::giveBack(Place place, const std::vector<LockToken> &tokens, bool countsDelivery)
{
    for (const LockToken &token : tokens) {
        if (place.queue().isLocked(token, time()))
            countsDelivery ? abandon(place, token, {}) : place.queue().release(token);
    }
}

std::int64_t Broker::peekPageLength(std::int64_t wanted)
{
    const std::vector<int> &pages = m_faults.peekPages;
    return std::min<std::int64_t>(wanted, pages.empty() ? limit::peekPage
                                                        : pages[m_peeks++ % pages.size()]);
}

// Azure asks all partitions and takes the first answer. Here they take turns at being first.
std::optional<std::int64_t> Broker::choosePartition(Place place, std::int64_t fromSequence,
                                                    const std::optional<std::string> &session)
{
    fromSequence = std::max<std::int64_t>(fromSequence, 0);
    std::vector<std::int64_t> starts;
    starts.reserve(partitionCount);
    for (std::int64_t id = partitionIdOf(fromSequence); id <= partitionCount; ++id) {
        const std::int64_t start = std::max(fromSequence, startOfPartition(id));
        const bool hasScheduled = place.subQueue == SubQueue::Main && place.entity->scheduled
                                  && !place.entity->scheduled->peek(start, 1, session).empty();
        if (id == m_faults.silentPartition
            || (!hasScheduled && place.queue().peek(start, 1, session).empty()))
            continue;
        if (start == fromSequence && start > 0 && !m_faults.anyPartitionAnswersPeeks)
            return start;
        starts.push_back(start);
    }
    return starts.empty() ? std::nullopt : std::optional(starts[++m_partitionTurn % starts.size()]);
}

std::vector<Message> Broker::peek(Place place, std::int64_t fromSequence, std::int64_t wanted,
                                  const std::optional<std::string> &session)
{
    const auto most = std::size_t(peekPageLength(wanted));
    Entity &entity = *place.entity;
    if (!entity.queues.empty() && place.queue().isPartitioned()) {
        const std::optional<std::int64_t> start = choosePartition(place, fromSequence, session);
        if (!start)
            return {};
        fromSequence = *start;
    }
    std::vector<Message> page = entity.queues.empty()
                                    ? std::vector<Message>()
                                    : place.queue().peek(fromSequence, most, session);
    if (place.subQueue == SubQueue::Main && entity.scheduled
        && entity.scheduled->record().count > 0) {
        std::vector<Message> scheduled = entity.scheduled->peek(fromSequence, most, session);
        // Either may have been cut short, so the page ends where the first of them does.
        const auto sequenceOf = [](const Message &message) {
            return positionOf(message)->sequence;
        };
        const std::int64_t last =
            std::min(page.empty() ? INT64_MAX : sequenceOf(page.back()),
                     scheduled.empty() ? INT64_MAX : sequenceOf(scheduled.back()));
        for (Message &message : scheduled)
            page.emplace_back(std::move(message))
                .setAnnotation(annotation::messageState,
                               Value::int32(int(MessageState::Scheduled)));
        std::ranges::sort(page, {}, sequenceOf);
        std::erase_if(page, [&](const Message &message) { return sequenceOf(message) > last; });
        page.resize(std::min(page.size(), most));
    }
    if (m_faults.reversesPartitionedPeeks && entity.settings.isPartitioned)
        std::ranges::reverse(page);
    return page;
}

void Broker::expire()
{
    for (auto &[path, entity] : m_entities.all()) {
        for (std::size_t subQueue = 0; subQueue < entity.queues.size(); ++subQueue) {
            const Place place{&entity, SubQueue(subQueue)};
            for (const LockToken &token : place.queue().expiredLocks(time()))
                abandon(place, token, {});
        }
    }
    for (const auto &[queueId, sequence] : m_store.due(time()))
        m_router.wake(queueId, sequence);
    m_store.forgetIdsBefore(time());
}

Result<> Broker::commit()
{
    for (auto &[path, entity] : m_entities.all()) {
        for (Queue &queue : entity.queues)
            queue.saveRecord();
        if (entity.scheduled)
            entity.scheduled->saveRecord();
    }
    return m_store.commit();
}

} // namespace weir::sandbox
