#include "core/sandbox/requests.h"

#include "core/amqp/control.h"
#include "core/base/text.h"
#include "core/dialect/broker_fields.h"
#include "core/dialect/names.h"

namespace weir::sandbox {
namespace {

using namespace dialect;
using amqp::ControlMap;
using amqp::entryAs;
using Body = Ruling<proton::value>;

struct Spelling
{
    const char *status;
    const char *description;
    const char *condition;
};

int statusOf(const Body &body)
{
    static const std::map<std::string, int> statuses = {{condition::unauthorized, 401},
                                                        {condition::notFound, 404},
                                                        {condition::messageNotFound, 404},
                                                        {condition::lockLost, 410},
                                                        {condition::notImplemented, 501}};
    if (body)
        return 200;
    const auto known = statuses.find(body.error().name);
    return known == statuses.end() ? 400 : known->second;
}

template<typename Perform>
Ruling<Reply> answer(std::string_view bytes, const Spelling &spelling, Perform perform)
{
    const Result<proton::message> request = amqp::decodeControl(bytes);
    if (!request)
        return refuse(condition::decodeError, "{}", request.error().message);
    const std::string operation =
        amqp::valueAs<std::string>(request->properties().get("operation")).value_or("");
    const Body body = perform(operation, request->body());

    proton::message reply(body.value_or(proton::value()));
    reply.correlation_id(request->id());
    const bool isEmptyPage = body && body->empty() && operation == operation::peek;
    reply.properties().put(spelling.status, isEmptyPage ? 204 : statusOf(body));
    reply.properties().put(spelling.description, body ? "OK" : body.error().description);
    if (!body)
        reply.properties().put(spelling.condition, proton::symbol(body.error().name));
    return Reply{request->reply_to(), amqp::encodeControl(reply)};
}

auto unsupported(const std::string &operation)
{
    return refuse(condition::notImplemented, "The sandbox does not have the operation '{}'.",
                  oneLine(operation, 80));
}

template<typename T>
Ruling<T> argument(const proton::value &request, const char *name)
{
    if (std::optional<T> value = entryAs<T>(request, name))
        return std::move(*value);
    return refuse(condition::argumentError, "The request needs '{}'.", name);
}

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
    if (count < 1 || place.entity->queues.empty())
        return proton::value();
    std::vector<proton::value> entries;
    for (const Message &message : place.queue().peek(from, broker.peekPageLength(count)))
        entries.emplace_back(ControlMap{{"message", proton::binary(message.encode())}});
    return entries.empty() ? proton::value() : proton::value(ControlMap{{"messages", entries}});
}

Body receiveDeferred(const proton::value &request, Broker &broker, Place place)
{
    WEIR_ASSIGN(const auto sequences,
                argument<std::vector<std::int64_t>>(request, "sequence-numbers"));
    WEIR_ASSIGN(const auto locks, argument<std::int64_t>(request, "receiver-settle-mode"));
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

} // namespace

Ruling<Reply> answerTokenRequest(std::string_view request, Access &access)
{
    return answer(request, {"status-code", "status-description", "error-condition"},
                  [&](const std::string &operation, const proton::value &token) -> Body {
                      if (operation != operation::putToken)
                          return unsupported(operation);
                      WEIR_TRY(access.putToken(amqp::valueAs<std::string>(token).value_or("")));
                      return proton::value();
                  });
}

Ruling<Reply> answerManagementRequest(std::string_view request, Broker &broker, Place place)
{
    return answer(request, {"statusCode", "statusDescription", "errorCondition"},
                  [&](const std::string &operation, const proton::value &arguments) -> Body {
                      if (operation == operation::peek)
                          return peek(arguments, broker, place);
                      if (operation == operation::receiveDeferred)
                          return receiveDeferred(arguments, broker, place);
                      if (operation == operation::renewLock)
                          return renewLocks(arguments, broker, place);
                      if (operation == operation::updateDisposition)
                          return updateDisposition(arguments, broker, place);
                      return unsupported(operation);
                  });
}

} // namespace weir::sandbox
