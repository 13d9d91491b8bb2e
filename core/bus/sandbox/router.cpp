#include "core/bus/sandbox/router.h"

#include "core/bus/dialect/broker_fields.h"
#include "core/bus/dialect/message_limits.h"
#include "core/bus/dialect/partition.h"
#include "core/bus/forwarding.h"
#include "core/support/digest.h"

#include <QString>

#include <algorithm>

namespace weir::sandbox {
namespace {

using namespace dialect;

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

bool lacksSession(const Entity &entity, const Message &message)
{
    return entity.settings.requiresSession && message.field(Message::Field::GroupId).isNull();
}

bool selects(const Entity &subscription, const Message &message)
{
    return std::ranges::any_of(subscription.rules, [&message](const sandbox::Rule &rule) {
        return rule.filter.selects(message).value_or(true);
    });
}

} // namespace

Ruling<> Router::admit(const Entity &entity, const Message &message) const
{
    WEIR_TRY(orRefuse(checkSize(message, entity.maxMessageBytes()), condition::sizeExceeded));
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

Ruling<> Router::checkRoom(const Entity &entity) const
{
    const std::string &path = entity.settings.path;
    if (entity.isDeleted)
        return missingEntity(path);
    if (m_faults.disabled.contains(path) || !entity.settings.takesMessages())
        return refuse(condition::disabled, "Messaging entity '{}' is currently disabled.", path);
    if (m_faults.full.contains(path))
        return refuse(condition::quotaExceeded,
                      "Messaging entity '{}' has reached its maximum size.", path);
    return {};
}

void Router::divert(Entity &via, Message message, const amqp::Condition &why)
{
    message.removeAnnotations({annotation::sequenceNumber});
    Queue &queue = Place{&via, SubQueue::TransferDeadLetters}.queue();
    queue.put(withProperties(queue.number(message, m_clock()), reasons(why)));
}

void Router::publish(Entity &entity, Message message)
{
    if (scheduledTimeOf(message) > m_clock())
        return void(schedule(entity, std::move(message)));
    bus::removeBrokerFields(message);
    if (!isRepeat(entity, message))
        route(entity, message, 0);
}

std::int64_t Router::schedule(Entity &entity, Message message)
{
    const Timestamp due = std::max(scheduledTimeOf(message).value_or(Timestamp()), m_clock());
    bus::removeBrokerFields(message);
    message.setAnnotation(annotation::scheduledTime, Value::time(due));
    StoredMessage stored = (entity.queues.empty() ? *entity.scheduled : entity.queues.front())
                               .number(message, m_clock());
    stored.due = due;
    if (!isRepeat(entity, message))
        entity.scheduled->put(stored);
    return stored.sequence;
}

bool Router::isRepeat(const Entity &entity, const Message &message)
{
    const EntitySettings &settings = entity.settings;
    if (settings.duplicateWindow.count() == 0)
        return false;
    const std::string id = message.field(Message::Field::MessageId).toText();
    return !id.empty()
           && !m_store.rememberId(settings.path, id, m_clock(),
                                  m_clock() + settings.duplicateWindow);
}

// Rules without an action give one copy together. Each with one gives a copy of its own.
void Router::offer(Entity &subscription, const Message &message, int hops)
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

void Router::enqueue(Entity &entity, const Message &message)
{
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
        queue.numberInPartition(*changed, int(1 + id % partitionCount));
        changed->removeAnnotations({annotation::viaPartitionKey});
    }
    StoredMessage stored = queue.number(changed ? *changed : message, m_clock());
    if (lifetime.count() > 0)
        stored.due = stored.enqueued + lifetime;
    queue.put(stored);
}

void Router::route(Entity &entity, const Message &message, int hops)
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
                            missingEntity(settings.forwardTo).value().description);
    else if (!next)
        enqueue(entity, message);
    else if (const Ruling<> room = checkRoom(*next); !room)
        deadLetter(entity, withProperties(queue.number(message, m_clock()), reasons(room.error())));
    else if (hops >= limit::forwardingHops)
        deadLetterOnArrival(
            entity, message, "MaxTransferHopCountExceeded",
            fmt::format("The message was forwarded more than {} times.", limit::forwardingHops));
    else if (!isRepeat(*next, message))
        route(*next, message, hops + 1);
}

// The main queue numbers it, so that no other dead letter can have the same number.
void Router::deadLetterOnArrival(Entity &entity, const Message &message, const char *reason,
                                 std::string_view description)
{
    deadLetter(entity, Place{&entity}.queue().number(message, m_clock()), reason, description);
}

void Router::deadLetter(Entity &entity, StoredMessage message, const char *reason,
                        std::string_view description)
{
    deadLetter(entity, withProperties(std::move(message), reasons(reason, description)));
}

void Router::deadLetter(Entity &entity, StoredMessage message)
{
    message.isDeferred = false;
    message.due.reset();
    if (m_faults.renumbersDeadLetters)
        message.sequence = Place{&entity}.queue().number({}, m_clock()).sequence;
    Entity *collector = m_entities.find(entity.settings.forwardDeadLettersTo);
    if (!collector || collector->queues.empty())
        return Place{&entity, SubQueue::DeadLetters}.queue().put(message);
    Message forwarded = presented(message);
    bus::removeBrokerFields(forwarded);
    forwarded.setAnnotation(annotation::deadLetterSource, Value::text(entity.settings.path));
    Queue &queue = Place{collector}.queue();
    queue.put(queue.number(forwarded, m_clock()));
}

void Router::wake(std::int64_t queueId, std::int64_t sequence)
{
    Entity *entity = m_entities.ownerOf(queueId);
    if (!entity)
        return;
    const bool isScheduled = entity->scheduled && entity->scheduled->record().id == queueId;
    Queue &queue = isScheduled ? *entity->scheduled : Place{entity}.queue();
    const std::optional<StoredMessage> stored = queue.takeFree(sequence);
    if (stored && isScheduled) {
        Message message = Message::parse(stored->bytes).value_or(Message::withBody(stored->bytes));
        // As on Azure, it keeps this state although it is active from now on.
        message.setAnnotation(annotation::messageState, Value::int32(int(MessageState::Scheduled)));
        route(*entity, message, 0);
    } else if (stored && entity->settings.deadLettersExpired) {
        deadLetter(*entity, *stored, "TTLExpiredException", "The message expired.");
    }
}

} // namespace weir::sandbox
