#include "core/operations/entities/deletion.h"

#include "core/bus/catalog.h"
#include "core/operations/deadletters/history/changes.h"
#include "core/operations/deadletters/history/journal.h"
#include "core/operations/deadletters/plan/active_selection.h"
#include "core/operations/deadletters/run/runner.h"
#include "core/project/entity_text.h"
#include "core/project/workspace/looking.h"
#include "core/support/files/output_file.h"
#include "core/support/retry.h"
#include "core/support/text.h"

#include <QDir>

namespace weir::entities {
namespace {

Result<std::string> saveDefinition(const workspace::Workspace &workspace, bus::Catalog &catalog,
                                   const workspace::Description &found)
{
    WEIR_ASSIGN(const auto definition, catalog.definitionOf(found.status.settings));
    // Beside the history, which names the file. Opening that makes the folder.
    WEIR_TRY(deadletters::Journal::open(workspace));
    WEIR_ASSIGN(const std::string history, workspace.statePath("@jobs"));
    const QDir folder = QFileInfo(QString::fromStdString(history)).dir();
    const std::string path =
        folder.filePath(QString("deleted-%1.toml").arg(toUnixMs(now()))).toStdString();
    WEIR_ASSIGN(const auto file, files::OutputFile::create(path));
    std::vector<std::string> notes;
    file->write(project::tableOf(definition, found.rules, notes));
    WEIR_TRY(file->finish());
    return path;
}

Result<> emptyInAJob(const workspace::Workspace &workspace, const dialect::Address &queue,
                     const std::string &operatorNote, const std::stop_token &stop)
{
    const deadletters::Request request{.action = deadletters::Action::Discard,
                                       .source = queue,
                                       .areActive = queue.subQueue == dialect::SubQueue::Main,
                                       .operatorNote = operatorNote};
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

Result<std::optional<Message>> oldestIn(const workspace::Workspace &workspace,
                                        const dialect::Address &queue, const std::stop_token &stop)
{
    std::optional<Message> oldest;
    const auto keep = [&oldest](const Message &message) {
        oldest = message;
        return false;
    };
    WEIR_TRY(workspace::peek(workspace, queue.text(), 1, keep, stop));
    return oldest;
}

/// Closes an entity to new messages, empties it and removes it. Counts may lag, so it looks.
class Deletion
{
public:
    Deletion(const workspace::Workspace &workspace, bus::Catalog &catalog,
             dialect::EntityStatus entity, std::string operatorNote, std::stop_token stop)
        : m_workspace(workspace), m_catalog(catalog), m_entity(std::move(entity)),
          m_operatorNote(std::move(operatorNote)), m_stop(std::move(stop))
    {}

    Result<> run()
    {
        const dialect::EntitySettings &settings = m_entity.settings;
        if (!m_workspace.capabilities().closes)
            return runWhileOpen();
        if (settings.kind == dialect::EntityKind::Queue)
            WEIR_TRY(m_catalog.setAvailability(settings.path, dialect::Availability::SendDisabled));
        if (settings.kind == dialect::EntityKind::Subscription)
            WEIR_TRY(closeSubscription());
        WEIR_TRY(saveMessages());
        for (const dialect::Address &part : parts()) {
            WEIR_ASSIGN(const auto oldest, oldestIn(m_workspace, part, m_stop));
            if (oldest)
                return notEmpty();
        }
        WEIR_TRY(m_catalog.setAvailability(settings.path, dialect::Availability::Disabled));
        WEIR_ASSIGN(const dialect::EntityStatus last, m_catalog.entity(settings.path));
        const dialect::EntityCounts &left = last.counts;
        if (left.active + left.deadLetters + left.transferDeadLetters + left.scheduled > 0)
            return notEmpty();
        return m_catalog.remove(settings.path);
    }

    /// After a failure. Gives whether all is as it was.
    bool reopen()
    {
        if (!m_workspace.capabilities().closes)
            return true;
        const std::string &path = m_entity.settings.path;
        bool isWhole = m_catalog.setAvailability(path, m_entity.settings.availability).has_value();
        for (const dialect::Rule &rule : m_removedRules)
            isWhole = m_catalog.addRule(path, rule).has_value() && isWhole;
        return isWhole;
    }

private:
    static Result<> notEmpty()
    {
        return fail(ErrorKind::Refused,
                    "It still has messages, which are deferred or have just arrived.");
    }

    /// Such a bus counts exactly, and a look may leave a mark.
    Result<> runWhileOpen()
    {
        const std::string &path = m_entity.settings.path;
        if (m_entity.counts.active > 0)
            WEIR_TRY(emptyInAJob(m_workspace, {path}, m_operatorNote, m_stop));
        if (m_entity.counts.deadLetters > 0)
            WEIR_TRY(emptyInAJob(m_workspace, {path, dialect::SubQueue::DeadLetters},
                                 m_operatorNote, m_stop));
        WEIR_TRY(unlessStopped(m_stop));
        return m_catalog.removeIfEmpty(path);
    }

    std::vector<dialect::Address> parts() const
    {
        const dialect::EntitySettings &settings = m_entity.settings;
        std::vector<dialect::Address> all;
        if (settings.kind == dialect::EntityKind::Topic)
            return all;
        if (settings.forwardTo.empty())
            all.push_back({settings.path});
        if (settings.forwardDeadLettersTo.empty() || m_entity.counts.deadLetters > 0)
            all.push_back({settings.path, dialect::SubQueue::DeadLetters});
        all.push_back({settings.path, dialect::SubQueue::TransferDeadLetters});
        return all;
    }

    Result<> saveMessages() const
    {
        for (const dialect::Address &part : parts()) {
            WEIR_ASSIGN(const auto oldest, oldestIn(m_workspace, part, m_stop));
            if (oldest)
                WEIR_TRY(emptyInAJob(m_workspace, part, m_operatorNote, m_stop));
        }
        return {};
    }

    // A disabled subscription cannot be read, but one without rules gets nothing and can. What is
    // published meanwhile passes it by, so whatever takes long or may fail comes first.
    Result<> closeSubscription()
    {
        const dialect::EntitySettings &settings = m_entity.settings;
        if (settings.givesMessages()) {
            WEIR_TRY(saveMessages());
            for (const dialect::Address &part : parts()) {
                WEIR_ASSIGN(const auto oldest, oldestIn(m_workspace, part, m_stop));
                if (oldest && !dialect::isActive(*oldest))
                    return notEmpty();
            }
        }
        WEIR_ASSIGN(const std::vector<dialect::Rule> rules, m_catalog.rules(settings.path));
        for (const dialect::Rule &rule : rules) {
            m_removedRules.push_back(rule); // First, since the answer may get lost.
            WEIR_TRY(m_catalog.removeRule(settings.path, rule.name));
        }
        return settings.givesMessages()
                   ? Result<>()
                   : m_catalog.setAvailability(settings.path, dialect::Availability::Active);
    }

    const workspace::Workspace &m_workspace;
    bus::Catalog &m_catalog;
    dialect::EntityStatus m_entity;
    std::string m_operatorNote;
    std::stop_token m_stop;
    std::vector<dialect::Rule> m_removedRules;
};

Result<> checkMayDelete(const workspace::Workspace &workspace, const std::string &path,
                        const std::string &typedName)
{
    WEIR_TRY(workspace.checkWritable());
    if (!equalIgnoringCase(dialect::pathOf(typedName), path))
        return fail(ErrorKind::BadInput, "A deletion needs the entity's name: --confirm {}",
                    oneLine(path, 300));
    return {};
}

} // namespace

Result<dialect::EntityStatus> planDeletion(const workspace::Workspace &workspace,
                                           const std::string &path, const std::stop_token &stop)
{
    WEIR_ASSIGN(const bus::Capabilities can, workspace.learnCapabilities(stop));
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
    if (!can.closes) {
        WEIR_ASSIGN(const auto catalog, workspace.catalog(stop));
        return catalog->planRemoval(path);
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
                                 const std::string &typedName, const std::stop_token &stop,
                                 const deadletters::Remark &remark)
{
    WEIR_TRY(checkMayDelete(workspace, path, typedName)); // Before the bus is asked anything.
    WEIR_ASSIGN(const auto catalog, workspace.catalog({}));
    return deleteEntity(workspace, *catalog, path, typedName, stop, remark);
}

Result<std::string> deleteEntity(const workspace::Workspace &workspace, bus::Catalog &catalog,
                                 const std::string &path, const std::string &typedName,
                                 const std::stop_token &stop, const deadletters::Remark &remark)
{
    WEIR_TRY(checkMayDelete(workspace, path, typedName));
    WEIR_ASSIGN(const dialect::EntityStatus entity, planDeletion(workspace, path, stop));
    WEIR_ASSIGN(const workspace::Description found, workspace::describe(workspace, path, stop));
    WEIR_ASSIGN(std::string file, saveDefinition(workspace, catalog, found));
    Deletion deletion(workspace, catalog, entity, remark.operatorNote, stop);
    if (const Result<> removed = deletion.run(); !removed)
        return fail(removed.error().kind,
                    "{} was not deleted{}. {} The history has any messages that were taken out.",
                    path,
                    deletion.reopen() ? std::string()
                                      : ", and may be disabled or lack rules, which are in " + file,
                    removed.error().message);
    WEIR_TRY(deadletters::recordChange({}, workspace, path, "Delete " + path,
                                       "Its definition is in " + file, remark));
    return file;
}

} // namespace weir::entities
