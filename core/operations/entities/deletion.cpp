#include "core/operations/entities/deletion.h"

#include "core/bus/catalog.h"
#include "core/operations/deadletters/history/changes.h"
#include "core/operations/deadletters/history/journal.h"
#include "core/operations/deadletters/plan/active_selection.h"
#include "core/operations/deadletters/run/runner.h"
#include "core/project/entity_text.h"
#include "core/project/workspace/looking.h"
#include "core/support/files/output_file.h"
#include "core/support/text.h"

#include <QDir>

namespace weir::entities {
namespace {

Result<std::string> saveDefinition(const workspace::Workspace &workspace,
                                   const workspace::Description &found)
{
    const dialect::EntitySettings &entity = found.status.settings;
    // Beside the history, which names the file. Opening that makes the folder.
    WEIR_TRY(deadletters::Journal::open(workspace));
    WEIR_ASSIGN(const std::string history, workspace.statePath("@jobs"));
    const QDir folder = QFileInfo(QString::fromStdString(history)).dir();
    const std::string path =
        folder.filePath(QString("deleted-%1.toml").arg(toUnixMs(now()))).toStdString();
    WEIR_ASSIGN(const auto file, files::OutputFile::create(path));
    std::vector<std::string> notes;
    file->write(project::tableOf(entity, found.rules, notes));
    WEIR_TRY(file->finish());
    return path;
}

Result<> emptyInAJob(const workspace::Workspace &workspace, const dialect::Address &queue,
                     const std::stop_token &stop)
{
    const deadletters::Request request{.action = deadletters::Action::Discard,
                                       .source = queue,
                                       .areActive = queue.subQueue == dialect::SubQueue::Main};
    const deadletters::Progress noProgress = [](std::int64_t) {};
    deadletters::Listing listing;
    if (request.areActive) {
        WEIR_ASSIGN(listing, deadletters::selectActive(workspace, queue, {}, noProgress, stop));
    } else {
        WEIR_ASSIGN(const auto cache, deadletters::Cache::open(workspace, queue));
        WEIR_TRY(cache.scan(noProgress, stop));
        WEIR_ASSIGN(listing, cache.list({}, stop));
    }
    WEIR_ASSIGN(deadletters::Preview plan,
                deadletters::preview(workspace, request, listing.sequences, noProgress, stop));
    plan.confirmation = queue.entity;
    deadletters::JobControl control;
    return deadletters::runJob(workspace, std::move(plan), control, stop);
}

Result<bool> hasMessages(const workspace::Workspace &workspace, const dialect::Address &queue,
                         const std::stop_token &stop)
{
    bool hasAny = false;
    WEIR_TRY(workspace::peek(
        workspace, queue.text(), 1, [&hasAny](const Message &) { return hasAny = true; }, stop));
    return hasAny;
}

Result<> emptyAndRemove(const workspace::Workspace &workspace, bus::Catalog &catalog,
                        const dialect::EntityStatus &entity, const std::stop_token &stop)
{
    const std::string &path = entity.settings.path;
    if (entity.settings.kind == dialect::EntityKind::Queue)
        WEIR_TRY(catalog.setAvailability(path, dialect::Availability::SendDisabled));
    // Counts may lag, so each part is looked into.
    std::vector<dialect::Address> parts;
    if (entity.settings.kind != dialect::EntityKind::Topic && entity.settings.givesMessages()) {
        if (entity.settings.forwardTo.empty())
            parts.push_back({path});
        if (entity.settings.forwardDeadLettersTo.empty() || entity.counts.deadLetters > 0)
            parts.push_back({path, dialect::SubQueue::DeadLetters});
        parts.push_back({path, dialect::SubQueue::TransferDeadLetters});
    }
    for (const dialect::Address &part : parts) {
        WEIR_ASSIGN(const bool hasAny, hasMessages(workspace, part, stop));
        if (hasAny)
            WEIR_TRY(emptyInAJob(workspace, part, stop));
    }
    bool hasMore = false;
    for (const dialect::Address &part : parts) {
        WEIR_ASSIGN(const bool hasAny, hasMessages(workspace, part, stop));
        hasMore = hasMore || hasAny;
    }
    if (!hasMore) {
        WEIR_TRY(catalog.setAvailability(path, dialect::Availability::Disabled));
        WEIR_ASSIGN(const dialect::EntityStatus last, catalog.entity(path));
        const dialect::EntityCounts &left = last.counts;
        if (left.active + left.deadLetters + left.transferDeadLetters + left.scheduled == 0)
            return catalog.remove(path);
    }
    return fail(ErrorKind::Refused,
                "It still has messages, which are deferred or have just arrived.");
}

} // namespace

Result<dialect::EntityStatus> planDeletion(const workspace::Workspace &workspace,
                                           const std::string &path, const std::stop_token &stop)
{
    WEIR_ASSIGN(const bus::Capabilities can, workspace.learnCapabilities(stop));
    if (!can.listing)
        return fail(ErrorKind::Refused,
                    "{} cannot keep new messages out meanwhile, so a deletion could lose some. "
                    "Purge the queue, and delete it with the broker's own tools.",
                    can.name);
    WEIR_ASSIGN(const auto all, workspace::readEntities(workspace, stop));
    const dialect::EntityStatus *found = nullptr;
    for (const dialect::EntityStatus &each : all) {
        const dialect::EntitySettings &other = each.settings;
        if (equalIgnoringCase(other.path, path))
            found = &each;
        else if (equalIgnoringCase(dialect::topLevelEntity(other.path), path))
            return fail(ErrorKind::Refused, "Delete its subscriptions first, such as {}.",
                        other.path);
        else if (equalIgnoringCase(other.forwardTo, path)
                 || equalIgnoringCase(other.forwardDeadLettersTo, path))
            return fail(ErrorKind::Refused, "{} forwards to it. Change that first.", other.path);
    }
    if (!found)
        return fail(ErrorKind::NotFound, "The bus has no {}.", oneLine(path, 300));
    if (found->counts.scheduled > 0)
        return fail(ErrorKind::Refused, "It has {}. Cancel those first, which keeps a copy.",
                    counted(found->counts.scheduled, "scheduled message"));
    const dialect::EntityCounts &counts = found->counts;
    if (counts.active > 0 && !found->settings.forwardTo.empty())
        return fail(ErrorKind::Refused,
                    "Its messages cannot be saved while it forwards. Set forward_to=none first.");
    if ((counts.active > 0 && found->settings.requiresSession)
        || (counts.active + counts.deadLetters + counts.transferDeadLetters > 0
            && !found->settings.givesMessages()))
        return fail(ErrorKind::Refused, "Its messages cannot be saved, as it {}.",
                    found->settings.requiresSession ? "has sessions" : "is disabled");
    return *found;
}

Result<std::string> deleteEntity(const workspace::Workspace &workspace, const std::string &path,
                                 const std::string &typedName, const std::stop_token &stop)
{
    WEIR_TRY(workspace.checkWritable());
    if (!equalIgnoringCase(dialect::pathOf(typedName), path))
        return fail(ErrorKind::BadInput, "A deletion needs the entity's name: --confirm {}",
                    oneLine(path, 300));
    WEIR_ASSIGN(const dialect::EntityStatus entity, planDeletion(workspace, path, stop));
    WEIR_ASSIGN(const workspace::Description found, workspace::describe(workspace, path, stop));
    WEIR_ASSIGN(std::string file, saveDefinition(workspace, found));
    WEIR_ASSIGN(const auto catalog, workspace.catalog({})); // A stop must not leave it disabled.
    if (const Result<> removed = emptyAndRemove(workspace, *catalog, entity, stop); !removed) {
        const Result<> reopened = catalog->setAvailability(path, entity.settings.availability);
        return fail(removed.error().kind,
                    "{} was not deleted{}. {} The history has any messages that were taken out.",
                    path, reopened ? "" : ", and may be disabled", removed.error().message);
    }
    WEIR_TRY(deadletters::recordChange({}, workspace, path, "Delete " + path,
                                       "Its definition is in " + file));
    return file;
}

} // namespace weir::entities
