#include "core/engine/oldest_messages.h"

#include "core/bus/dialect/broker_fields.h"
#include "core/bus/management.h"
#include "core/project/workspace/workspace.h"

#include <algorithm>

namespace weir::engine {
namespace {

Result<std::optional<Milliseconds>> ageOfFirstIn(bus::Connection &connection,
                                                 const dialect::EntityStatus &entity)
{
    WEIR_TRY(connection.awaitBudget());
    WEIR_ASSIGN(const auto management, connection.openManagement(entity.settings.path));
    management->setPeekTimeout(std::chrono::seconds(2));
    // Scheduled messages stand in the same line, but do not wait yet.
    const int count = 1 + int(std::clamp<std::int64_t>(entity.counts.scheduled, 0, 9));
    WEIR_ASSIGN(const std::vector<Message> page, management->peek(0, count));
    for (const Message &message : page) {
        const std::optional<dialect::Position> position = dialect::positionOf(message);
        if (position && position->enqueuedMs > 0
            && dialect::stateOf(message) != dialect::MessageState::Scheduled)
            return std::optional(
                std::max<Milliseconds>(now() - fromUnixMs(position->enqueuedMs), {}));
    }
    return std::optional<Milliseconds>();
}

} // namespace

OldestMessages lookAtOldest(const workspace::Workspace &workspace,
                            const std::vector<dialect::EntityStatus> &entities,
                            const OldestMessages &known, const std::stop_token &stop)
{
    constexpr std::chrono::seconds freshFor(10);
    if (!workspace.capabilities().safePeek)
        return {};
    OldestMessages found;
    std::vector<std::pair<Timestamp, const dialect::EntityStatus *>> due;
    for (const dialect::EntityStatus &entity : entities) {
        if (entity.counts.active <= 0 || entity.settings.kind == dialect::EntityKind::Topic)
            continue;
        Timestamp lookedAt;
        if (const auto last = known.find(entity.settings.path); last != known.end()) {
            found.insert(*last);
            lookedAt = last->second.lookedAt;
        }
        if (now() - lookedAt >= freshFor)
            due.emplace_back(lookedAt, &entity);
    }
    if (due.empty())
        return found;
    std::ranges::sort(due, {}, [](const auto &look) {
        return std::pair(look.first, -look.second->counts.active);
    });
    // A larger bus is read less often, so each of its rounds may do more.
    due.resize(std::min(due.size(), std::clamp<std::size_t>(entities.size() / 10, 10, 200)));
    const auto deadline = SteadyClock::now() + Milliseconds(1000 + 20 * std::ssize(entities));

    const auto connection = workspace.connect(stop);
    if (!connection)
        return found;
    for (const auto &look : due) {
        const auto age = ageOfFirstIn(**connection, *look.second);
        found[look.second->settings.path] = {now(), age ? *age : std::nullopt};
        if (stop.stop_requested() || !(*connection)->isOpen() || SteadyClock::now() > deadline)
            break;
    }
    (*connection)->close();
    return found;
}

} // namespace weir::engine
