#include "core/operations/deadletters/run/set_aside.h"

#include "core/bus/receiving_link.h"
#include "core/operations/deadletters/letter.h"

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
    if (dialect::stateOf(page.front()) == dialect::MessageState::Scheduled) {
        Picked scheduled{item, page.front()};
        WEIR_TRY(mover.withdraw({&scheduled}));
        return cancel(*management, jobProgress, item, page.front());
    }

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
    WEIR_ASSIGN(const auto deferred, management->receiveDeferred(item.position.sequence));
    if (!deferred)
        return fail(ErrorKind::Refused, "Another receiver keeps it locked.");
    const Result<> begun =
        mover.move({{item, deferred->message, {}, deferred->deliveryTag, management.get()}});
    return begun.and_then([&mover] { return mover.catchUp(); });
}

} // namespace

Result<> moveSetAside(bus::Connection &connection, JobProgress &jobProgress, Mover &mover,
                      Item &item)
{
    const Result<> outcome = take(connection, jobProgress, mover, item);
    if (outcome || outcome.error().kind != ErrorKind::Refused)
        return outcome;
    WEIR_TRY(jobProgress.save());
    WEIR_ASSIGN(std::vector<Item> latest, jobProgress.load(std::array{item.number}));
    if (latest.front().isOpen())
        jobProgress.mark(latest.front(), State::Failed, outcome.error().message);
    return {};
}

} // namespace weir::deadletters
