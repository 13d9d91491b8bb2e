#include "core/workspace/looking.h"

#include "core/bus/administration.h"
#include "core/bus/backoff.h"
#include "core/bus/management.h"
#include "core/dialect/broker_fields.h"
#include "core/dialect/names.h"

namespace weir::workspace {

Result<std::vector<dialect::EntityStatus>> readEntities(const Workspace &workspace,
                                                        const std::stop_token &stop)
{
    bus::Administration administration(stop);
    return bus::withRetries(stop, [&] {
        return workspace.endpoint().and_then(
            [&](const auto &endpoint) { return administration.entities(endpoint); });
    });
}

Result<> peek(const Workspace &workspace, const std::string &address, std::int64_t limit,
              const std::function<bool(Message &)> &visit, const std::stop_token &stop,
              std::int64_t fromSequence)
{
    std::int64_t next = fromSequence;
    const auto visitOne = [&](Message &message) {
        next = dialect::positionOf(message).value_or(dialect::Position()).sequence + 1;
        return visit(message) && --limit > 0 && !stop.stop_requested();
    };
    return bus::withRetries(stop, [&]() -> Result<> {
        WEIR_ASSIGN(const auto connection, workspace.connect(stop));
        WEIR_ASSIGN(const auto management, bus::Management::open(*connection, address));
        if (limit > 0)
            WEIR_TRY(management->browse(
                next, int(std::min<std::int64_t>(limit, dialect::limit::peekPage)), visitOne));
        connection->close();
        return stop.stop_requested() ? fail(ErrorKind::Cancelled, "Stopped.") : Result<>();
    });
}

} // namespace weir::workspace
