#include "core/operations/entities/settings_change.h"

#include "core/bus/catalog.h"
#include "core/bus/dialect/names.h"
#include "core/bus/dialect/setting_words.h"
#include "core/operations/deadletters/history/changes.h"
#include "core/project/entity_text.h"
#include "core/project/workspace/looking.h"
#include "core/support/retry.h"
#include "core/support/text.h"

namespace weir::entities {
namespace {

/// The bus takes forwarding that drops every message, or sends it round until it is a dead letter.
Result<> checkForwarding(const std::vector<dialect::EntityStatus> &all, const std::string &from,
                         const std::string &to, bool mayReturn, int hops = 0)
{
    const std::string path = dialect::pathOf(to);
    if (!mayReturn && equalIgnoringCase(path, from))
        return fail(ErrorKind::BadInput, "Messages would come back to {}, in a circle.", from);
    const auto target = std::ranges::find_if(all, [&path](const dialect::EntityStatus &each) {
        return equalIgnoringCase(each.settings.path, path);
    });
    if (target == all.end())
        return fail(ErrorKind::NotFound, "The bus has no {}.", oneLine(path, 300));
    std::vector<std::string> next;
    if (!target->settings.forwardTo.empty())
        next.push_back(target->settings.forwardTo);
    for (const dialect::EntityStatus &each : all) {
        if (&each != &*target
            && equalIgnoringCase(dialect::topLevelEntity(each.settings.path), path))
            next.push_back(each.settings.path);
    }
    if (target->settings.kind == dialect::EntityKind::Topic && next.empty())
        return fail(ErrorKind::BadInput,
                    "The topic {} has no subscription, so it would drop every message.", path);
    for (const std::string &each : next) {
        if (hops < 2 * dialect::limit::forwardingHops)
            WEIR_TRY(checkForwarding(all, from, each, mayReturn, hops + 1));
    }
    return {};
}

Result<dialect::EntitySettings> settingsIn(bus::Catalog &catalog, const std::string &path)
{
    WEIR_ASSIGN(const dialect::EntityStatus status, catalog.entity(path));
    return catalog.definitionOf(status.settings).map([](const auto &found) {
        return found.settings;
    });
}

} // namespace

Result<SettingsChange> planChange(const workspace::Workspace &workspace, const std::string &path,
                                  const std::map<std::string, std::string> &values,
                                  const std::stop_token &stop)
{
    WEIR_ASSIGN(const auto catalog, workspace.catalog(stop));
    WEIR_ASSIGN(const dialect::EntitySettings present,
                withRetries(stop, [&] { return settingsIn(*catalog, path); }));
    SettingsChange change;
    WEIR_ASSIGN(change.from, project::withValues(present, {}));
    WEIR_ASSIGN(change.to, project::withValues(present, values));
    const auto before = project::valuesOf(change.from);
    std::vector<std::string> keys;
    for (const auto &[key, value] : project::valuesOf(change.to)) {
        if (value != before.at(key))
            keys.push_back(key);
    }
    if (!keys.empty()) {
        WEIR_ASSIGN(change.cautions, catalog->planUpdate(change.to, keys));
    }
    const auto fixedPart = [](const dialect::EntitySettings &each) {
        return std::tuple(each.requiresSession, each.isPartitioned,
                          each.duplicateWindow.count() > 0);
    };
    if (fixedPart(change.from) != fixedPart(change.to))
        return fail(ErrorKind::BadInput, "Sessions, partitioning and duplicate detection are "
                                         "turned on or off only when an entity is created.");
    for (const auto &[key, value] : project::valuesOf(change.to)) {
        if (key.starts_with("forward") && !value.empty() && value != before.at(key)) {
            WEIR_ASSIGN(const auto all, workspace::readEntities(workspace, stop));
            WEIR_TRY(checkForwarding(all, change.to.path, value, key != "forward_to"));
        }
        const auto [label, words] = dialect::settingInWords(key, value);
        if (value != before.at(key))
            change.lines.push_back(
                fmt::format("{}: {} (was {})", label, words,
                            dialect::settingInWords(key, before.at(key)).second));
    }
    return change;
}

Result<> applyChange(const workspace::Workspace &workspace, const SettingsChange &change,
                     const std::string &confirmation, const std::stop_token &stop,
                     const deadletters::Remark &remark)
{
    const std::string &path = change.to.path;
    WEIR_TRY(workspace.checkWritable());
    WEIR_TRY(workspace.checkConfirmed(path, confirmation));
    if (change.lines.empty())
        return {};
    WEIR_ASSIGN(const auto catalog, workspace.catalog(stop));
    WEIR_TRY(deadletters::recordChange(catalog->update(change.from, change.to), workspace, path,
                                       "Change the settings of " + path, joined(change.lines, "; "),
                                       remark));
    // Azure may ignore a part of an update without saying so.
    WEIR_ASSIGN(const dialect::EntitySettings after, settingsIn(*catalog, path));
    const auto before = project::valuesOf(change.from);
    const auto actual = project::valuesOf(after);
    for (const auto &[key, value] : project::valuesOf(change.to)) {
        if (value != before.at(key) && !equalIgnoringCase(actual.at(key), value))
            return fail(ErrorKind::Refused, "The bus took the change, but has {} = '{}'.", key,
                        oneLine(actual.at(key), 300));
    }
    return {};
}

} // namespace weir::entities
