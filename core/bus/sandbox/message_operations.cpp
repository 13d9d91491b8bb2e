#include "core/bus/dialect/broker_fields.h"
#include "core/bus/sandbox/operations.h"

namespace weir::sandbox::operations {
namespace {

using namespace dialect;
using amqp::ControlMap;
using amqp::entryAs;

Ruling<std::vector<LockToken>> lockTokens(const proton::value &request, Place place)
{
    if (place.entity->queues.empty())
        return refuse(condition::notAllowed, "A topic has no locks.");
    WEIR_ASSIGN(const auto uuids, argument<std::vector<proton::uuid>>(request, "lock-tokens"));
    std::vector<LockToken> tokens;
    tokens.reserve(uuids.size());
    for (const proton::uuid &uuid : uuids)
        tokens.push_back(
            LockToken::fromTag(swapLockTokenOrder(std::string(uuid.begin(), uuid.end()))));
    return tokens;
}

Body peek(const proton::value &request, Broker &broker, Place place)
{
    WEIR_ASSIGN(const auto from, argument<std::int64_t>(request, "from-sequence-number"));
    WEIR_ASSIGN(const auto count, argument<std::int64_t>(request, "message-count"));
    if (count < 1)
        return proton::value();
    const std::vector<Message> page =
        broker.peek(place, from, count, entryAs<std::string>(request, "session-id"));
    WEIR_TRY(broker.throttle().chargeForPeek(std::ssize(page)));
    std::vector<proton::value> entries;
    entries.reserve(page.size());
    const auto &cuts = broker.faults().cutsPeeked;
    for (const Message &message : page) {
        std::string bytes = message.encode();
        if (const auto cut = cuts.empty() ? cuts.end() : cuts.find(positionOf(message)->sequence);
            cut != cuts.end())
            bytes.resize(bytes.size() - std::min(cut->second, bytes.size() - 1));
        entries.emplace_back(ControlMap{{"message", proton::binary(bytes)}});
    }
    return entries.empty() ? proton::value() : proton::value(ControlMap{{"messages", entries}});
}

Body receiveDeferred(const proton::value &request, Broker &broker, Place place)
{
    WEIR_ASSIGN(const auto sequences,
                argument<std::vector<std::int64_t>>(request, "sequence-numbers"));
    WEIR_ASSIGN(const auto locks, argument<std::int64_t>(request, "receiver-settle-mode"));
    if (place.subQueue == SubQueue::Main && place.entity->settings.requiresSession)
        WEIR_TRY(lockedSession(request, broker, place));
    const Timestamp until = broker.time() + place.entity->settings.lockDuration;
    std::vector<proton::value> entries;
    for (const std::int64_t sequence : sequences) {
        auto delivery = place.entity->queues.empty() ? std::nullopt
                                                     : place.queue().lockDeferred(sequence, until);
        if (!delivery)
            return refuse(condition::messageNotFound, "No free deferred message has the number {}.",
                          sequence);
        if (locks == 0)
            place.queue().remove(delivery->token);
        else
            delivery->message.setAnnotation(annotation::lockedUntil, Value::time(until));
        entries.emplace_back(ControlMap{
            {"message", proton::binary(delivery->message.encode())},
            {"lock-token", proton::uuid::copy(swapLockTokenOrder(delivery->token.tag()).data())}});
    }
    return proton::value(ControlMap{{"messages", entries}});
}

Body renewLocks(const proton::value &request, Broker &broker, Place place)
{
    WEIR_ASSIGN(const auto tokens, lockTokens(request, place));
    std::vector<proton::timestamp> ends;
    for (const LockToken &token : tokens) {
        WEIR_ASSIGN(const Timestamp end, broker.renew(place, token));
        ends.emplace_back(toUnixMs(end));
    }
    return proton::value(ControlMap{{"expirations", ends}});
}

Ruling<amqp::Outcome> outcomeOf(const proton::value &request)
{
    using Kind = amqp::Outcome::Kind;
    static const std::map<std::string, Kind> kinds = {{"completed", Kind::Accepted},
                                                      {"abandoned", Kind::Modified},
                                                      {"suspended", Kind::Rejected},
                                                      {"defered", Kind::Modified}};
    WEIR_ASSIGN(const auto status, argument<std::string>(request, "disposition-status"));
    if (!kinds.contains(status))
        return refuse(condition::argumentError, "The disposition status is unknown.");

    amqp::Outcome outcome{.kind = kinds.at(status), .undeliverable = status == "defered"};
    if (auto changes = entryAs<proton::value>(request, "properties-to-modify");
        changes && !changes->empty())
        outcome.details = propertiesOf(amqp::encodeValue(*changes));
    for (const auto &[key, name] : {std::pair("deadletter-reason", deadLetterReason),
                                    std::pair("deadletter-description", deadLetterDescription)}) {
        if (const auto text = entryAs<std::string>(request, key))
            outcome.details.push_back({name, Value::text(*text)});
    }
    return outcome;
}

// How the SDKs settle a message whose link has gone.
Body updateDisposition(const proton::value &request, Broker &broker, Place place)
{
    WEIR_ASSIGN(const auto tokens, lockTokens(request, place));
    WEIR_ASSIGN(const amqp::Outcome outcome, outcomeOf(request));
    for (const LockToken &token : tokens) {
        WEIR_TRY(broker.maySettle(place, token, outcome));
        broker.settle(place, token, outcome);
    }
    return proton::value();
}

Body schedule(const proton::value &request, Broker &broker, Place place)
{
    WEIR_ASSIGN(const auto entries, argument<std::vector<proton::value>>(request, "messages"));
    if (!place.entity->scheduled || place.subQueue != SubQueue::Main)
        return refuse(condition::notAllowed, "Messages are scheduled on a queue or a topic.");
    WEIR_TRY(broker.router().checkRoom(*place.entity));
    WEIR_TRY(broker.throttle().charge(std::ssize(entries)));
    std::vector<Message> messages;
    for (const proton::value &entry : entries) {
        WEIR_ASSIGN(const auto bytes, argument<proton::binary>(entry, "message"));
        WEIR_ASSIGN(Message message,
                    orRefuse(Message::parse(std::string(bytes)), condition::decodeError));
        WEIR_TRY(broker.router().admit(*place.entity, message));
        messages.push_back(std::move(message));
    }
    std::vector<std::int64_t> sequences;
    sequences.reserve(messages.size());
    for (Message &message : messages)
        sequences.push_back(broker.router().schedule(*place.entity, std::move(message)));
    return proton::value(ControlMap{{"sequence-numbers", sequences}});
}

Body cancelScheduled(const proton::value &request, Broker &, Place place)
{
    WEIR_ASSIGN(const auto sequences,
                argument<std::vector<std::int64_t>>(request, "sequence-numbers"));
    for (const std::int64_t sequence : sequences) {
        if (!place.entity->scheduled || !place.entity->scheduled->takeFree(sequence))
            return refuse(condition::messageNotFound, "No scheduled message has the number {}.",
                          sequence);
    }
    return proton::value();
}

} // namespace

Operation onMessages(std::string_view name)
{
    static const std::map<std::string_view, Operation> all = {
        {operation::peek, peek},
        {operation::receiveDeferred, receiveDeferred},
        {operation::renewLock, renewLocks},
        {operation::updateDisposition, updateDisposition},
        {operation::schedule, schedule},
        {operation::cancelScheduled, cancelScheduled}};
    const auto found = all.find(name);
    return found == all.end() ? nullptr : found->second;
}

} // namespace weir::sandbox::operations
