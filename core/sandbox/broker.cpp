#include "core/sandbox/broker.h"

#include "core/base/text.h"
#include "core/dialect/broker_fields.h"
#include "core/dialect/message_limits.h"

#include <QRandomGenerator>
#include <QString>

#include "core/base/digest.h"
#include "core/dialect/partition.h"
#include <algorithm>

namespace weir::sandbox {
namespace {

using namespace dialect;
using Kind = amqp::Outcome::Kind;

Properties reasons(const char *reason, std::string_view description)
{
    return {{deadLetterReason, Value::text(reason)},
            {deadLetterDescription, Value::text(description)}};
}

Properties reasons(const amqp::Condition &noRoom)
{
    return reasons(noRoom.name == condition::disabled ? "MessagingEntityDisabled" : "QuotaExceeded",
                   noRoom.description);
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

bool lacksSession(const Entity &entity, const Message &message)
{
    return entity.settings.requiresSession && message.field(Message::Field::GroupId).isNull();
}

auto lockLost()
{
    return refuse(condition::lockLost, "The lock has expired, or the message was settled already.");
}

bool selects(const Entity &subscription, const Message &message)
{
    return std::ranges::any_of(subscription.rules, [&message](const sandbox::Rule &rule) {
        return rule.filter.selects(message).value_or(true);
    });
}

auto missing(std::string_view path)
{
    // The SDKs go by this wording.
    return refuse(condition::notFound, "The messaging entity '{}' could not be found.",
                  oneLine(path, limit::pathLength));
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
        return missing(address.entity);
    if (found->queues.empty() && address.subQueue != SubQueue::Main)
        return refuse(condition::notFound,
                      "'{}' is a topic; its subscriptions have the dead letters.",
                      found->settings.path);
    return Place{found, address.subQueue};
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
    if (m_faults.listsInLowerCase)
        status.settings.path = caseFolded(status.settings.path);
    return status;
}

Ruling<> Broker::admit(const Entity &entity, const Message &message) const
{
    if (const Result<> size = checkSize(message, entity.maxMessageBytes()); !size)
        return refuse(condition::sizeExceeded, "{}", size.error().message);
    for (const Message::Field field : {Message::Field::MessageId, Message::Field::GroupId}) {
        const std::string id = message.field(field).toText();
        if (id.size() > limit::idLength
            && std::size_t(QString::fromStdString(id).size()) > limit::idLength)
            return refuse(condition::argumentError,
                          "A message id or session id may have at most {} characters.",
                          limit::idLength);
    }
    if (lacksSession(entity, message))
        return refuse(condition::notAllowed, "'{}' needs a session id on every message.",
                      entity.settings.path);
    if (const std::string session = entity.settings.isPartitioned ? sessionOf(message) : "";
        !session.empty() && session != partitionKeyOf(message))
        return refuse(condition::argumentError,
                      "A message's partition key must equal its session id.");
    if (m_faults.refusesUnmatched && entity.settings.kind == EntityKind::Topic
        && std::ranges::none_of(entity.subscriptions,
                                [&](const Entity *each) { return selects(*each, message); }))
        return refuse(condition::notAllowed, "No subscription of '{}' selects the message.",
                      entity.settings.path);
    return {};
}

Ruling<> Broker::checkRoom(const Entity &entity) const
{
    const std::string &path = entity.settings.path;
    if (entity.isDeleted)
        return missing(path);
    if (m_faults.disabled.contains(path) || !entity.settings.takesMessages())
        return refuse(condition::disabled, "Messaging entity '{}' is currently disabled.", path);
    if (m_faults.full.contains(path))
        return refuse(condition::quotaExceeded,
                      "Messaging entity '{}' has reached its maximum size.", path);
    return {};
}

void Broker::divert(Entity &via, const Message &message, const amqp::Condition &why)
{
    Queue &queue = Place{&via, SubQueue::TransferDeadLetters}.queue();
    queue.put(withProperties(queue.number(message, time()), reasons(why)));
}

void Broker::publish(Entity &entity, Message message)
{
    if (scheduledTimeOf(message) > time())
        return void(schedule(entity, std::move(message)));
    removeBrokerFields(message);
    if (!isRepeat(entity, message))
        route(entity, message, 0);
}

std::int64_t Broker::schedule(Entity &entity, Message message)
{
    const Timestamp due = std::max(scheduledTimeOf(message).value_or(Timestamp()), time());
    removeBrokerFields(message);
    message.setAnnotation(annotation::scheduledTime, Value::time(due));
    StoredMessage stored =
        (entity.queues.empty() ? *entity.scheduled : entity.queues.front()).number(message, time());
    stored.due = due;
    if (!isRepeat(entity, message))
        entity.scheduled->put(stored);
    return stored.sequence;
}

bool Broker::isRepeat(const Entity &entity, const Message &message)
{
    const EntitySettings &settings = entity.settings;
    if (settings.duplicateWindow.count() == 0)
        return false;
    const std::string id = message.field(Message::Field::MessageId).toText();
    return !id.empty()
           && !m_store.rememberId(settings.path, id, time(), time() + settings.duplicateWindow);
}

// Rules without an action give one copy together. Each with one gives a copy of its own.
void Broker::offer(Entity &subscription, const Message &message, int hops)
{
    bool hasPlainCopy = false;
    for (const auto &[text, filter, action] : subscription.rules) {
        Result<bool> selected = filter.selects(message);
        std::optional<Message> changed;
        if (selected.value_or(false) && action) {
            changed.emplace(message).setProperty("RuleName", Value::text(text.name));
            selected = action->applyTo(*changed).map([] { return true; });
        }
        if (!selected)
            return deadLetterOnArrival(subscription, message, "FilterException",
                                       selected.error().message);
        if (*selected && (changed || !std::exchange(hasPlainCopy, true)))
            route(subscription, changed ? *changed : message, hops);
    }
}

void Broker::enqueue(Entity &entity, const Message &message)
{
    constexpr int partitions = 16;
    const EntitySettings &settings = entity.settings;
    const Entity *top = settings.kind == EntityKind::Subscription
                            ? m_entities.find(topLevelEntity(settings.path))
                            : &entity;
    Queue &queue = Place{&entity}.queue();
    Milliseconds lifetime(message.header(Message::HeaderField::TimeToLive).asInteger().value_or(0));
    lifetime = lifetime.count() >= UINT32_MAX ? Milliseconds() : lifetime;
    std::optional<Message> changed;
    if (settings.timeToLive.count() > 0
        && (lifetime.count() == 0 || lifetime > settings.timeToLive)) {
        lifetime = settings.timeToLive;
        changed.emplace(message).setHeader(
            Message::HeaderField::TimeToLive,
            Value::uint32(std::uint32_t(std::min<std::int64_t>(lifetime.count(), UINT32_MAX))));
    }
    if (top->settings.isPartitioned) {
        const std::string key = partitionKeyOf(message);
        const auto id = key.empty() ? queue.record().nextSequence
                                    : static_cast<unsigned char>(Digest::of(key).bytes[0]);
        changed = changed.value_or(message);
        changed->setAnnotation(annotation::partitionId,
                               Value::int32(std::int32_t(id % partitions)));
        changed->removeAnnotations({annotation::viaPartitionKey});
    }
    StoredMessage stored = queue.number(changed ? *changed : message, time());
    if (lifetime.count() > 0)
        stored.due = stored.enqueued + lifetime;
    queue.put(stored);
}

void Broker::route(Entity &entity, const Message &message, int hops)
{
    const EntitySettings &settings = entity.settings;
    if (settings.kind == EntityKind::Topic) {
        for (Entity *subscription : entity.subscriptions) {
            if (subscription->settings.takesMessages())
                offer(*subscription, message, hops);
        }
        return;
    }

    Queue &queue = Place{&entity}.queue();
    Entity *next = settings.forwardTo.empty() ? nullptr : m_entities.find(settings.forwardTo);
    if (lacksSession(next ? *next : entity, message))
        deadLetterOnArrival(entity, message, "Session id is null.",
                            "The destination needs a session id on every message.");
    else if (!next && !settings.forwardTo.empty())
        deadLetterOnArrival(entity, message, "MessagingEntityNotFound",
                            missing(settings.forwardTo).value().description);
    else if (!next)
        enqueue(entity, message);
    else if (const Ruling<> room = checkRoom(*next); !room)
        deadLetter(entity, withProperties(queue.number(message, time()), reasons(room.error())));
    else if (hops >= limit::forwardingHops)
        deadLetterOnArrival(
            entity, message, "MaxTransferHopCountExceeded",
            fmt::format("The message was forwarded more than {} times.", limit::forwardingHops));
    else if (!isRepeat(*next, message))
        route(*next, message, hops + 1);
}

// The main queue numbers it, so that no other dead letter can have the same number.
void Broker::deadLetterOnArrival(Entity &entity, const Message &message, const char *reason,
                                 std::string_view description)
{
    deadLetter(entity, withProperties(Place{&entity}.queue().number(message, time()),
                                      reasons(reason, description)));
}

void Broker::deadLetter(Entity &entity, StoredMessage message)
{
    message.isDeferred = false;
    message.due.reset();
    if (m_faults.renumbersDeadLetters)
        message.sequence = Place{&entity}.queue().number({}, time()).sequence;
    Entity *collector = m_entities.find(entity.settings.forwardDeadLettersTo);
    if (!collector || collector->queues.empty())
        return Place{&entity, SubQueue::DeadLetters}.queue().put(message);
    Message forwarded = presented(message);
    removeBrokerFields(forwarded);
    forwarded.setAnnotation(annotation::deadLetterSource, Value::text(entity.settings.path));
    Queue &queue = Place{collector}.queue();
    queue.put(queue.number(forwarded, time()));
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
        deadLetter(*place.entity, withProperties(queue.extract(token), outcome.details));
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
    deadLetter(*place.entity, withProperties(std::move(message),
                                             reasons("MaxDeliveryCountExceeded", description)));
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

std::vector<Message> Broker::peek(Place place, std::int64_t fromSequence, std::int64_t wanted,
                                  const std::optional<std::string> &session)
{
    const std::vector<int> &pages = m_faults.peekPages;
    const auto most = std::size_t(std::min<std::int64_t>(
        wanted, pages.empty() ? limit::peekPage : pages[m_peeks++ % pages.size()]));
    Entity &entity = *place.entity;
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

void Broker::wake(std::int64_t queueId, std::int64_t sequence)
{
    Entity *entity = m_entities.ownerOf(queueId);
    if (entity && entity->scheduled && entity->scheduled->record().id == queueId) {
        if (const auto stored = entity->scheduled->takeFree(sequence))
            route(*entity, Message::parse(stored->bytes).value_or(Message::withBody(stored->bytes)),
                  0);
    } else if (const auto expired =
                   entity ? Place{entity}.queue().takeFree(sequence) : std::nullopt;
               expired && entity->settings.deadLettersExpired) {
        deadLetter(*entity, withProperties(*expired,
                                           reasons("TTLExpiredException", "The message expired.")));
    }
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
        wake(queueId, sequence);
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
