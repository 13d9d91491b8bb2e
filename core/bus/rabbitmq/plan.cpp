#include "core/bus/rabbitmq/plan.h"

#include "core/bus/rabbitmq/transport.h"
#include "core/bus/rabbitmq/words.h"
#include "core/message/filter/filter.h"

#include <algorithm>

namespace weir::rabbitmq {

using dialect::EntityKind;
using dialect::EntitySettings;

constexpr std::size_t maxBindings = 4096;

Result<> check(const EntitySettings &entity, std::vector<std::string> &notes)
{
    if (entity.requiresSession)
        return fail(ErrorKind::BadInput, "{} has 'sessions', and RabbitMQ has no message sessions.",
                    entity.path);
    if (entity.kind == EntityKind::Queue && !entity.forwardTo.empty())
        return fail(ErrorKind::BadInput,
                    "{} has 'forward_to', and on RabbitMQ only a subscription can forward.",
                    entity.path);
    if (entity.kind == EntityKind::Subscription)
        WEIR_TRY(bindingsOf(entity));

    const EntitySettings usual;
    for (const auto &[isSet, key] :
         {std::pair(entity.duplicateWindow != usual.duplicateWindow, "duplicate_window_seconds"),
          std::pair(entity.lockDuration != usual.lockDuration, "lock_seconds"),
          std::pair(entity.maxMessageKilobytes != usual.maxMessageKilobytes,
                    "max_message_kilobytes"),
          std::pair(entity.isPartitioned, "partitioned")}) {
        if (isSet)
            notes.push_back(fmt::format("{}: '{}' has no effect on RabbitMQ.", entity.path, key));
    }
    return {};
}

bool hasQueue(const EntitySettings &entity)
{
    return entity.kind != EntityKind::Topic && entity.forwardTo.empty();
}

int spareDeliveriesOf(const dialect::Layout &layout, const EntitySettings &entity)
{
    return layout.consumed.contains(entity.path) ? spareDeliveries : 0;
}

Properties queueArguments(const dialect::Layout &layout, const EntitySettings &entity)
{
    // Only a classic queue can be looked at without harm.
    const bool collectsDeadLetters =
        std::ranges::count(layout.entities, entity.path, &EntitySettings::forwardDeadLettersTo) > 0;
    const std::string letters = entity.forwardDeadLettersTo.empty()
                                    ? dialect::deadLetterAddress(entity.path)
                                    : entity.forwardDeadLettersTo;
    Properties arguments{
        {"x-queue-type", Value::text(collectsDeadLetters ? "classic" : "quorum")},
        {"x-dead-letter-exchange", Value::text("")},
        {"x-dead-letter-routing-key", Value::text(nameAt(transport().nodeOf(layout, letters)))}};
    if (entity.timeToLive.count() > 0)
        arguments.push_back({"x-message-ttl", Value::int64(1000 * entity.timeToLive.count())});
    if (collectsDeadLetters)
        return arguments;
    const std::int64_t limit =
        std::int64_t(entity.maxDeliveries) - 1 + spareDeliveriesOf(layout, entity);
    // By default a quorum queue may lose a message on its way to the dead letters.
    arguments.insert(arguments.end(), {{"x-delivery-limit", Value::int64(limit)},
                                       {"x-dead-letter-strategy", Value::text("at-least-once")},
                                       {"x-overflow", Value::text("reject-publish")}});
    if (layout.deduped.contains(entity.path))
        arguments.push_back({"x-single-active-consumer", Value::boolean(true)});
    return arguments;
}

Result<std::vector<Properties>> bindingsOf(const EntitySettings &subscription)
{
    WEIR_ASSIGN(const auto filter,
                filter::Filter::parse(subscription.filter.empty() ? "1=1" : subscription.filter));
    Result<std::vector<Properties>> bindings = filter.asEqualities();
    if (!bindings || bindings->empty())
        return fail(ErrorKind::BadInput,
                    "The filter of {} has {}, which RabbitMQ's bindings cannot express. They take "
                    "=, IN, AND and OR on application properties.",
                    subscription.path,
                    bindings ? "no case in which it holds" : bindings.error().message);
    // A binding tells 1 from 1.0, and a filter does not.
    for (std::size_t i = 0; i < bindings->size() && bindings->size() < maxBindings; ++i) {
        // From the back and up to the first that is real, so that each mixture is made once.
        for (std::size_t at = (*bindings)[i].size();
             at-- > 0 && (*bindings)[i][at].value.kind() != Value::Kind::Real;) {
            if (const std::optional<std::int64_t> whole = (*bindings)[i][at].value.asInteger()) {
                Properties twin = (*bindings)[i];
                twin[at].value = Value::real(double(*whole));
                bindings->push_back(std::move(twin));
            }
        }
    }
    for (Properties &binding : *bindings) {
        const bool hasReservedName = std::ranges::any_of(
            binding, [](const Property &test) { return test.name.starts_with("x-"); });
        binding.push_back({"x-match", Value::text(hasReservedName ? "all-with-x" : "all")});
    }
    return bindings;
}

} // namespace weir::rabbitmq
