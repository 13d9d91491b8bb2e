#include "core/engine/consumer/attempt.h"

#include "core/bus/dialect/names.h"
#include "core/bus/forwarding.h"
#include "core/engine/dedupe/stamp.h"
#include "core/support/text.h"

namespace weir::consumer {
namespace {

handlers::Handled callGuarded(handlers::Handler &handler, const Message &message,
                              handlers::HandlerContext &context)
{
    try {
        return handler.handle(message, context);
    } catch (const std::exception &exception) {
        return handlers::transientFailure("HandlerThrew", oneLine(exception.what(), 1000));
    } catch (...) {
        return handlers::transientFailure("HandlerThrew", "It was not a std::exception.");
    }
}

} // namespace

Attempt attempt(handlers::Handler &handler, const Delivery &delivery,
                const project::ConsumerSettings &settings, const std::stop_token &stop)
{
    const Value inputId = delivery.message.field(Message::Field::MessageId);
    const dialect::Position identity = delivery.identity.value_or(delivery.position);
    handlers::HandlerContext context(
        {settings.to, bus::derivedId(settings.name, identity, inputId), delivery.attempt, stop});
    if (handlers::Handled verdict = callGuarded(handler, delivery.message, context); !verdict)
        return {std::move(verdict)};

    Attempt done{.effects = context.takeEffects()};
    if (done.effects.outputs.size() > dialect::limit::messagesPerTransaction)
        return {handlers::permanentFailure(
            "TooManyOutputs",
            fmt::format("The handler published {} messages, and a transaction holds {}.",
                        done.effects.outputs.size(), dialect::limit::messagesPerTransaction))};
    int number = 0;
    for (auto &[entity, message] : done.effects.outputs) {
        bus::markAsOutput(message, fmt::format("{}\n{}", settings.name, ++number), identity,
                          inputId);
        dedupe::inheritStamps(message, delivery.message);
    }
    return done;
}

} // namespace weir::consumer
