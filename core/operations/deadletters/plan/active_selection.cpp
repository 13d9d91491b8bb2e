#include "core/operations/deadletters/plan/active_selection.h"

#include "core/project/workspace/workspace.h"
#include "core/support/text.h"

namespace weir::deadletters {
namespace {

Result<> checkHasOwnMessages(const dialect::Address &queue, const dialect::EntitySettings &entity)
{
    if (queue.subQueue != dialect::SubQueue::Main || queue.isManagement)
        return fail(ErrorKind::BadInput,
                    "Name a queue or a subscription. Dead letters are replayed or discarded.");
    if (entity.kind == dialect::EntityKind::Topic)
        return fail(ErrorKind::BadInput, "{} is a topic. Name one of its subscriptions.",
                    entity.path);
    if (entity.requiresSession)
        return fail(ErrorKind::Refused,
                    "{} has sessions. Taking its messages would take whole sessions from their "
                    "consumers, so Weir leaves them alone.",
                    entity.path);
    return {};
}

} // namespace

Result<Listing> selectActive(const workspace::Workspace &workspace, const dialect::Address &queue,
                             const Query &query, const std::function<void(std::int64_t)> &progress,
                             const std::stop_token &stop)
{
    WEIR_ASSIGN(const bus::Capabilities can, workspace.learnCapabilities(stop));
    // The workspace may remember a limit on deliveries that has since been changed.
    const auto fresh = workspace.catalog(stop).and_then(
        [&](const auto &catalog) { return catalog->entity(queue.entity); });
    const dialect::EntitySettings entity =
        fresh ? fresh->settings : workspace.settingsOf(queue.entity, stop);
    WEIR_TRY(checkHasOwnMessages(queue, entity));

    WEIR_ASSIGN(const Cache cache, Cache::open(workspace, queue, bus::Purpose::Taking));
    const Result<> scanned = cache.scan(progress, stop);
    if (!scanned && scanned.error().kind != ErrorKind::TooLarge)
        return Failure(scanned.error());
    WEIR_ASSIGN(const Listing all, cache.list({}, stop));
    WEIR_ASSIGN(Listing chosen, cache.list(query, stop));
    if (!scanned)
        chosen.hints.push_back(scanned.error().message);

    std::vector<std::int64_t> active;
    std::int64_t setAside = 0;
    std::int64_t endangered = 0;
    WEIR_TRY(cache.read(all.sequences, [&](const Message &message) {
        const std::int64_t sequence = positionOf(message).sequence;
        const bool isChosen = std::ranges::binary_search(chosen.sequences, sequence);
        const std::int64_t deliveries =
            message.header(Message::HeaderField::DeliveryCount).asInteger().value_or(0);
        if (!dialect::isActive(message))
            setAside += isChosen ? 1 : 0;
        else if (isChosen)
            active.push_back(sequence);
        else if (can.locks && deliveries + 1 >= entity.maxDeliveries)
            ++endangered;
        return unlessStopped(stop);
    }));
    // Releasing a message counts no delivery, but a lock that a crash leaves to run out does.
    if (endangered > 0 && !active.empty())
        return fail(ErrorKind::Refused,
                    "The job may have to lock {} with only one delivery left, which a crash would "
                    "use up. Select those too, or raise max_deliveries.",
                    counted(endangered, "other message"));
    if (setAside > 0)
        chosen.hints.push_back(counted(setAside, "scheduled or deferred message") + " will stay.");
    chosen.sequences = std::move(active);
    chosen.groups.clear();
    return chosen;
}

} // namespace weir::deadletters
