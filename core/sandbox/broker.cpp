#include "core/sandbox/broker.h"

#include "core/base/text.h"
#include "core/dialect/broker_fields.h"
#include "core/dialect/message_limits.h"

#include <QRandomGenerator>
#include <QString>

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

std::map<std::string, EntitySettings> byPath(const std::vector<EntitySettings> &entities)
{
    std::map<std::string, EntitySettings> index;
    for (const EntitySettings &settings : entities)
        index.emplace(caseFolded(settings.path), settings);
    return index;
}

Result<> applyProject(Store &store, const std::vector<EntitySettings> &entities)
{
    const std::map<std::string, EntitySettings> stored = byPath(store.entities());
    const std::map<std::string, EntitySettings> wanted = byPath(entities);
    for (const auto &[path, settings] : wanted) {
        const auto old = stored.find(path);
        if (old != stored.end() && old->second.kind != settings.kind)
            return fail(ErrorKind::BadInput,
                        "The sandbox has '{}' as a {} already. Give it another name, or use "
                        "another data folder.",
                        settings.path, old->second.kind == EntityKind::Topic ? "topic" : "queue");
        if (old == stored.end() || old->second != settings || store.isRetired(path))
            store.saveEntity(settings);
    }
    // Otherwise a renamed subscription would go on forwarding beside its successor.
    for (const auto &[path, settings] : stored) {
        if (!wanted.contains(path) && wanted.contains(topLevelEntity(path)))
            store.retire(path);
    }
    return {};
}

} // namespace

Result<std::unique_ptr<Broker>> Broker::load(Store &store, Clock clock,
                                             const std::vector<EntitySettings> &wanted)
{
    WEIR_TRY(applyProject(store, wanted));
    std::unique_ptr<Broker> broker(new Broker(store, std::move(clock)));
    for (const EntitySettings &settings : store.entities())
        WEIR_TRY(broker->add(settings));
    for (auto &[path, entity] : broker->m_entities) {
        Entity *topic = broker->entity(topLevelEntity(path));
        if (topic && entity.settings.kind == EntityKind::Subscription && !store.isRetired(path))
            topic->subscriptions.push_back(&entity);
    }
    WEIR_TRY(store.commit());
    return broker;
}

Result<> Broker::add(const EntitySettings &settings)
{
    Entity &entity = m_entities[caseFolded(settings.path)];
    entity.settings = settings;
    if (!settings.filter.empty()) {
        WEIR_ASSIGN(entity.filter, filter::Filter::parse(settings.filter));
    }
    if (settings.kind == EntityKind::Topic)
        return {};
    for (const SubQueue subQueue :
         {SubQueue::Main, SubQueue::DeadLetters, SubQueue::TransferDeadLetters})
        entity.queues.emplace_back(m_store, m_store.queue(settings.path, subQueue));
    return {};
}

Result<> Broker::create(const EntitySettings &settings)
{
    const bool isSubscription = settings.kind == EntityKind::Subscription;
    const std::string top = topLevelEntity(settings.path);
    Entity *topic = entity(top);
    if (isSubscription != (top != settings.path)
        || Address::parse(settings.path) != Address{settings.path} || settings.path.empty()
        || settings.path.size() > limit::pathLength || settings.path.find('$') != std::string::npos)
        return fail(ErrorKind::BadInput, "The path does not suit this kind of entity.");
    if (isSubscription && (!topic || topic->settings.kind != EntityKind::Topic))
        return fail(ErrorKind::NotFound, "There is no topic '{}'.", top);
    for (const std::string &target : {settings.forwardTo, settings.forwardDeadLettersTo}) {
        if (!target.empty() && (!entity(target) || topLevelEntity(target) != target))
            return fail(ErrorKind::BadInput, "There is no queue or topic '{}' to forward to.",
                        target);
    }
    if (settings.maxDeliveries < 1 || settings.maxMessageKilobytes < 1
        || settings.lockDuration.count() < 1 || settings.lockDuration > std::chrono::minutes(5))
        return fail(ErrorKind::BadInput,
                    "The delivery count, the size or the lock duration is out of range.");
    if (!settings.filter.empty())
        WEIR_TRY(filter::Filter::parse(settings.filter));

    m_store.saveEntity(settings);
    WEIR_TRY(add(settings));
    if (isSubscription)
        topic->subscriptions.push_back(entity(settings.path));
    return {};
}

Entity *Broker::entity(std::string_view path)
{
    const auto found = m_entities.find(caseFolded(path));
    return found == m_entities.end() ? nullptr : &found->second;
}

Ruling<Place> Broker::find(const Address &address)
{
    Entity *found = entity(address.entity);
    if (!found) // The SDKs go by this wording.
        return refuse(condition::notFound, "The messaging entity '{}' could not be found.",
                      oneLine(address.entity, limit::pathLength));
    if (found->queues.empty() && address.subQueue != SubQueue::Main)
        return refuse(condition::notFound,
                      "'{}' is a topic; its subscriptions have the dead letters.",
                      found->settings.path);
    return Place{found, address.subQueue};
}

std::vector<EntityStatus> Broker::entities() const
{
    std::vector<EntityStatus> all;
    for (const auto &[path, entity] : m_entities) {
        EntityCounts counts;
        if (const std::vector<Queue> &queues = entity.queues; !queues.empty())
            counts = {queues[0].record().count, queues[1].record().count, queues[2].record().count};
        for (const Queue &queue : entity.queues)
            counts.bytes += queue.record().bytes;
        all.push_back({entity.settings, counts, m_faults.disabled.contains(entity.settings.path)});
    }
    return all;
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
    if (message.annotation(annotation::scheduledTime).value_or(Value()).asTime() > time())
        return refuse(condition::notImplemented, "The sandbox does not schedule messages.");
    return {};
}

Ruling<> Broker::checkRoom(const Entity &entity) const
{
    const std::string &path = entity.settings.path;
    if (m_faults.disabled.contains(path))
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
    removeBrokerFields(message);
    route(entity, message, 0);
}

void Broker::route(Entity &entity, const Message &message, int hops)
{
    const EntitySettings &settings = entity.settings;
    if (settings.duplicateWindow.count() > 0) {
        const std::string id = message.field(Message::Field::MessageId).toText();
        if (!id.empty()
            && !m_store.rememberId(settings.path, id, time(), time() + settings.duplicateWindow))
            return;
    }
    if (settings.kind == EntityKind::Topic) {
        for (Entity *subscription : entity.subscriptions) {
            const Result<bool> selected =
                subscription->filter ? subscription->filter->selects(message) : true;
            if (!selected)
                deadLetterOnArrival(*subscription, message, "FilterException",
                                    selected.error().message);
            else if (*selected)
                route(*subscription, message, hops);
        }
        return;
    }

    Queue &queue = Place{&entity}.queue();
    Entity *next = settings.forwardTo.empty() ? nullptr : this->entity(settings.forwardTo);
    if (lacksSession(next ? *next : entity, message))
        deadLetterOnArrival(entity, message, "Session id is null.",
                            "The destination needs a session id on every message.");
    else if (!next)
        queue.put(queue.number(message, time()));
    else if (const Ruling<> room = checkRoom(*next); !room)
        deadLetter(entity, withProperties(queue.number(message, time()), reasons(room.error())));
    else if (hops >= limit::forwardingHops)
        deadLetterOnArrival(
            entity, message, "MaxTransferHopCountExceeded",
            fmt::format("The message was forwarded more than {} times.", limit::forwardingHops));
    else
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
    Entity *collector = this->entity(entity.settings.forwardDeadLettersTo);
    if (!collector)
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
    if (place.subQueue != SubQueue::Main && changes.empty())
        return queue.release(token);
    StoredMessage message = withProperties(queue.extract(token), changes);
    const int most = place.entity->settings.maxDeliveries;
    if (place.subQueue != SubQueue::Main || ++message.failedDeliveries < most)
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

std::int64_t Broker::peekPageLength(std::int64_t wanted)
{
    const std::vector<int> &pages = m_faults.peekPages;
    return std::min<std::int64_t>(wanted, pages.empty() ? limit::peekPage
                                                        : pages[m_peeks++ % pages.size()]);
}

void Broker::expire()
{
    for (auto &[path, entity] : m_entities) {
        for (std::size_t subQueue = 0; subQueue < entity.queues.size(); ++subQueue) {
            const Place place{&entity, SubQueue(subQueue)};
            for (const LockToken &token : place.queue().expiredLocks(time()))
                abandon(place, token, {});
        }
    }
    m_store.forgetIdsBefore(time());
}

Result<> Broker::commit()
{
    for (auto &[path, entity] : m_entities) {
        for (Queue &queue : entity.queues)
            queue.saveRecord();
    }
    return m_store.commit();
}

} // namespace weir::sandbox
