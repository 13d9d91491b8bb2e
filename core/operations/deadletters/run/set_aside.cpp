#include "core/operations/deadletters/run/set_aside.h"

#include "core/bus/receiving_link.h"
#include "core/operations/deadletters/letter.h"
#include "core/support/retry.h"

namespace weir::deadletters {
namespace {

using State = Item::State;

Result<> cancel(bus::Management &management, JobProgress &jobProgress, Item &item,
                const Message &scheduled)
{
    jobProgress.mark(item, State::InFlight, {}, &scheduled);
    WEIR_TRY(jobProgress.save());
    WEIR_TRY(management.cancelScheduled(item.position.sequence));
    jobProgress.mark(item, State::Done,
                     dialect::scheduledTimeOf(scheduled) <= now()
                         ? "Its time had come, so it may have been delivered all the same."
                         : "");
    return {};
}

Result<> takeDeferred(bus::Connection &connection, bus::Management &management,
                      JobProgress &jobProgress, Mover &mover, Item &item)
{
    WEIR_ASSIGN(const auto deferred, management.receiveDeferred(item.position.sequence));
    if (!deferred)
        return fail(ErrorKind::Refused, "Another receiver keeps it locked.");
    const bool sends = jobProgress.job().request.sends();
    if (item.state != State::Sent) {
        jobProgress.mark(item, sends ? State::Waiting : State::InFlight, item.note,
                         &deferred->message);
        WEIR_TRY(jobProgress.save());
        if (sends)
            WEIR_TRY(mover.sendSaved(connection, std::array{&item}));
    }
    if (!item.isOpen()) // Its copy was refused. An abandon would count as a delivery.
        return management.settle(deferred->deliveryTag,
                                 bus::Management::Disposition::DeferredAgain);
    WEIR_TRY(mover.withdraw(item, deferred->message));
    WEIR_TRY(management.settle(deferred->deliveryTag, bus::Management::Disposition::Completed));
    jobProgress.mark(item, State::Done);
    return {};
}

Result<> take(bus::Connection &connection, JobProgress &jobProgress, Mover &mover, Item &item)
{
    const std::string &entity = jobProgress.job().request.source.entity;
    WEIR_ASSIGN(const auto management, connection.openManagement(entity));
    WEIR_ASSIGN(const std::vector<Message> page, management->peek(item.position.sequence, 1));
    if (page.empty() || positionOf(page.front()) != item.position
        || dialect::isActive(page.front())) {
        if (item.state == State::Waiting)
            jobProgress.mark(item, State::Skipped, "It was no longer scheduled or deferred.");
        else
            jobProgress.mark(item, State::Done,
                             "The bus's answer was lost; it had left the queue.");
        return {};
    }
    if (dialect::stateOf(page.front()) == dialect::MessageState::Scheduled)
        return mover.withdraw(item, page.front()).and_then([&] {
            return cancel(*management, jobProgress, item, page.front());
        });

    // On an entity without sessions the attach is refused, and none is needed.
    std::optional<bus::ReceivingLink> holder;
    if (const std::string session = dialect::sessionOf(page.front()); !session.empty()) {
        WEIR_TRY(connection.authorize(entity));
        holder.emplace(connection, entity).askForSession(session, std::chrono::seconds(5));
        WEIR_TRY(connection.waitUntil([&] { return holder->isAttached() || !holder->health(); }));
        if (const Result<> held = holder->health(); held)
            management->enterSession(session, holder->name());
        else if (held.error().kind != ErrorKind::Refused)
            return held;
    }
    return takeDeferred(connection, *management, jobProgress, mover, item);
}

} // namespace

Result<> moveSetAside(bus::Connection &connection, JobProgress &jobProgress, Mover &mover,
                      Item &item)
{
    const Result<> outcome = take(connection, jobProgress, mover, item);
    if (!outcome && (mayPass(outcome.error()) || outcome.error().kind != ErrorKind::Refused))
        return outcome;
    if (!outcome && item.isOpen())
        jobProgress.mark(item, State::Failed, outcome.error().message);
    return jobProgress.save();
}

} // namespace weir::deadletters
