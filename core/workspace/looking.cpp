#include "core/workspace/looking.h"

#include "core/bus/backoff.h"
#include "core/bus/inquiries.h"
#include "core/bus/management.h"
#include "core/dialect/broker_fields.h"
#include "core/dialect/names.h"
#include "core/dialect/places.h"
#include "core/workspace/catalog.h"

namespace weir::workspace {

Result<std::vector<dialect::EntityStatus>> readEntities(const Workspace &workspace,
                                                        const std::stop_token &stop)
{
    WEIR_ASSIGN(const auto catalog, Catalog::open(workspace, stop));
    return bus::withRetries(stop, [&] { return catalog->entities(); });
}

Result<> peek(const Workspace &workspace, const std::string &address, std::int64_t limit,
              const std::function<bool(Message &)> &visit, const std::stop_token &stop,
              std::int64_t fromSequence)
{
    std::int64_t next = fromSequence;
    bus::Backoff backoff(bus::firstPatience);
    const auto visitOne = [&](Message &message) {
        const std::int64_t sequence = dialect::positionOrPlaceOf(message).sequence;
        if (sequence < next) // A scan cannot start in the middle.
            return true;
        next = sequence + 1;
        backoff.reset();
        return visit(message) && --limit > 0 && !stop.stop_requested();
    };
    const auto look = [&](bus::Connection &connection) -> Result<> {
        if (!connection.capabilities().safePeek)
            return limit > 0 ? bus::scan(connection, address, visitOne)
                             : bus::checkMayHold(connection, address);
        WEIR_ASSIGN(const auto management, bus::Management::open(connection, address));
        return limit > 0 ? management->browse(
                   next, int(std::min<std::int64_t>(limit, dialect::limit::peekPage)), visitOne)
                         : Result<>();
    };
    for (;;) {
        const Result<> outcome = workspace.connect(stop).and_then([&](const auto &connection) {
            Result<> looked = look(*connection);
            connection->close();
            return looked;
        });
        if (stop.stop_requested())
            return fail(ErrorKind::Cancelled, "Stopped.");
        if (outcome)
            return {};
        WEIR_TRY(backoff.waitAfter(outcome.error(), stop));
    }
}

Result<Description> describe(const Workspace &workspace, const std::string &path,
                             const std::stop_token &stop)
{
    WEIR_ASSIGN(const auto catalog, Catalog::open(workspace, stop));
    Description found;
    WEIR_ASSIGN(found.status, bus::withRetries(stop, [&] { return catalog->entity(path); }));
    const dialect::EntitySettings &settings = found.status.settings;
    Catalog::Settings all = settingsOf(settings);
    if (workspace.knownKind() == dialect::BusKind::ServiceBus) {
        found.facts.emplace_back("status", nameOf(settings.availability));
    } else { // It has settings of its own.
        WEIR_ASSIGN(const Catalog::Comparison both, catalog->compare(settings, settings));
        all = both.onBus;
        all.erase("filter");
    }
    found.facts.insert(found.facts.end(), all.begin(), all.end());
    if (settings.kind == dialect::EntityKind::Subscription) {
        WEIR_ASSIGN(found.rules, catalog->rules(path));
    }
    return found;
}

} // namespace weir::workspace
