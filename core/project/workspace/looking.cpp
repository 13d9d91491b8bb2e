#include "core/project/workspace/looking.h"

#include "core/bus/catalog.h"
#include "core/bus/dialect/broker_fields.h"
#include "core/bus/dialect/names.h"
#include "core/bus/dialect/places.h"
#include "core/bus/management.h"
#include "core/bus/queue_queries.h"
#include "core/support/retry.h"
#include "core/support/text.h"

namespace weir::workspace {
namespace {

/// How far a peek has come. It outlasts a lost connection.
struct Walk
{
    std::int64_t next = 0;
    bool isFromStart = false;
    bool goesOn = true;
    std::int64_t seen = 0;
    std::int64_t counted = INT64_MAX; ///< The bus's lowest count since the start.
};

// A count is a moment older or newer than a page, so only a lasting shortfall means anything.
Result<> browseAll(bus::Management &management, Walk &walk, std::int64_t limit,
                   const std::function<bool(Message &)> &visit, const std::stop_token &stop)
{
    constexpr int tries = 4;
    const auto recount = [&] {
        walk.counted = std::min(walk.counted, management.count().value_or(0));
    };
    if (walk.isFromStart && walk.seen == 0 && limit == INT64_MAX)
        recount();
    for (int attempt = 1; attempt <= tries; ++attempt) {
        WEIR_TRY(management.browse(
            walk.next, int(std::min<std::int64_t>(limit, dialect::limit::peekPage)), visit));
        if (!walk.goesOn || !walk.isFromStart || walk.seen >= walk.counted)
            return {};
        sleepFor(retryDelay(attempt, Milliseconds(40), std::chrono::seconds(1)), stop);
        recount();
        if (walk.seen >= walk.counted)
            return {};
    }
    return fail(ErrorKind::TooLarge,
                "The bus counts {}, but has shown only {}. Try again for the rest.",
                counted(walk.counted, "message"), grouped(walk.seen));
}

} // namespace

Result<std::vector<dialect::EntityStatus>> readEntities(const Workspace &workspace,
                                                        const std::stop_token &stop)
{
    WEIR_ASSIGN(const auto catalog, workspace.catalog(stop));
    return withRetries(stop, [&] { return catalog->entities(); });
}

Result<> peek(const Workspace &workspace, const std::string &address, std::int64_t limit,
              const std::function<bool(Message &)> &visit, const std::stop_token &stop,
              std::int64_t fromSequence, bus::Purpose purpose)
{
    Walk walk{.next = fromSequence, .isFromStart = fromSequence == 0};
    Backoff backoff(firstConnectTimeout);
    const auto visitOne = [&](Message &message) {
        const std::int64_t sequence = dialect::positionOrPlaceOf(message).sequence;
        if (sequence < walk.next) // A scan cannot start in the middle.
            return true;
        walk.next = sequence + 1;
        ++walk.seen;
        backoff.reset();
        return walk.goesOn = visit(message) && walk.seen < limit && !stop.stop_requested();
    };
    const auto look = [&](bus::Connection &connection) -> Result<> {
        if (!connection.capabilities().safePeek)
            return limit > 0 ? bus::scan(connection, address, visitOne)
                             : connection.transport().checkMayHold(connection, address);
        WEIR_ASSIGN(const auto management, connection.openManagement(address));
        return limit > 0 ? browseAll(*management, walk, limit, visitOne, stop) : Result<>();
    };
    for (;;) {
        const Result<> outcome = workspace.connect(stop).and_then([&](const auto &connection) {
            connection->setPurpose(purpose);
            Result<> looked = look(*connection);
            connection->close();
            return looked;
        });
        WEIR_TRY(unlessStopped(stop));
        if (outcome)
            return {};
        WEIR_TRY(backoff.waitAfter(outcome.error(), stop));
    }
}

Result<Description> describe(const Workspace &workspace, const std::string &path,
                             const std::stop_token &stop)
{
    WEIR_ASSIGN(const auto catalog, workspace.catalog(stop));
    Description found;
    WEIR_ASSIGN(found.status, withRetries(stop, [&] { return catalog->entity(path); }));
    const dialect::EntitySettings &settings = found.status.settings;
    WEIR_ASSIGN(found.facts, catalog->factsOf(settings));
    if (settings.kind == dialect::EntityKind::Subscription) {
        WEIR_ASSIGN(found.rules, catalog->rules(path));
    }
    return found;
}

} // namespace weir::workspace
