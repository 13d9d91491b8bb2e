#include "core/project/workspace/editing.h"

#include "core/bus/catalog.h"
#include "core/bus/dialect/replay_rule.h"
#include "core/message/filter/filter.h"
#include "core/project/workspace/workspace.h"
#include "core/support/digest.h"
#include "core/support/text.h"

namespace weir::workspace {
namespace {

using dialect::EntityKind;

Result<std::unique_ptr<bus::Catalog>> openForChange(const Workspace &workspace,
                                                    const std::string &path,
                                                    const std::string &confirmation,
                                                    const std::stop_token &stop)
{
    WEIR_TRY(workspace.checkWritable());
    WEIR_TRY(workspace.checkConfirmed(path, confirmation));
    return workspace.catalog(stop);
}

Result<> checkFilter(const std::string &text)
{
    if (const auto parsed = filter::Filter::parse(text); !parsed)
        return fail(ErrorKind::BadInput, "The filter is not valid: {}.", parsed.error().message);
    return {};
}

Result<> checkSubscription(const std::string &path)
{
    if (dialect::topLevelEntity(path) == path)
        return fail(ErrorKind::BadInput, "A subscription is named TOPIC/Subscriptions/NAME.");
    return {};
}

} // namespace

Result<> createEntity(const Workspace &workspace, dialect::EntitySettings entity,
                      const std::stop_token &stop)
{
    const bool isSubscription = entity.kind == EntityKind::Subscription;
    if (isSubscription)
        WEIR_TRY(checkSubscription(entity.path));
    WEIR_TRY(project::checkName(isSubscription ? entity.path.substr(entity.path.rfind('/') + 1)
                                               : entity.path,
                                entity.kind));
    if (!entity.filter.empty())
        WEIR_TRY(isSubscription ? checkFilter(entity.filter)
                                : fail(ErrorKind::BadInput, "Only a subscription has a filter."));
    if (isSubscription)
        entity.filter = dialect::withReplayRule(entity.filter, entity.path);
    WEIR_ASSIGN(const auto catalog, openForChange(workspace, entity.path, entity.path, stop));
    return catalog->create(entity);
}

Result<> setEnabled(const Workspace &workspace, const std::string &path, bool isEnabled,
                    const std::string &confirmation, const std::stop_token &stop)
{
    WEIR_ASSIGN(const auto catalog, openForChange(workspace, path, confirmation, stop));
    return catalog->setAvailability(path, isEnabled ? dialect::Availability::Active
                                                    : dialect::Availability::Disabled);
}

Result<> addRule(const Workspace &workspace, const std::string &subscription,
                 const dialect::Rule &rule, const std::string &confirmation,
                 const std::stop_token &stop)
{
    WEIR_TRY(checkSubscription(subscription));
    WEIR_TRY(project::checkName(rule.name, EntityKind::Subscription));
    WEIR_TRY(checkFilter(rule.filter));
    WEIR_ASSIGN(const auto catalog, openForChange(workspace, subscription, confirmation, stop));
    return catalog->addRule(
        subscription, {rule.name, dialect::withReplayRule(rule.filter, subscription), rule.action});
}

Result<> removeRule(const Workspace &workspace, const std::string &subscription,
                    const std::string &name, const std::string &confirmation,
                    const std::stop_token &stop)
{
    WEIR_TRY(checkSubscription(subscription));
    if (name != "$Default")
        WEIR_TRY(project::checkName(name, EntityKind::Subscription));
    WEIR_ASSIGN(const auto catalog, openForChange(workspace, subscription, confirmation, stop));
    return catalog->removeRule(subscription, name);
}

Result<> narrowRules(const Workspace &workspace, const std::vector<std::string> &subscriptions,
                     const std::function<Result<>(const RuleChange &)> &changed,
                     const std::stop_token &stop)
{
    WEIR_TRY(workspace.checkWritable());
    WEIR_ASSIGN(const auto catalog,
                workspace.catalog({})); // A stop must not leave a rule half changed.
    std::vector<RuleChange> wanted;
    for (const std::string &subscription : subscriptions) {
        WEIR_ASSIGN(const std::vector<dialect::Rule> rules, catalog->rules(subscription));
        for (const dialect::Rule &rule : rules) {
            if (rule.filter.ends_with(dialect::withReplayRule("", subscription))
                || rule.filter.ends_with(dialect::withReplayRule("", subscription) + ')'))
                continue;
            if (!rule.action.empty())
                return fail(ErrorKind::Refused,
                            "The rule {} of {} has an action, so while it is changed each message "
                            "would arrive twice. Change it by hand.",
                            oneLine(rule.name, 100), subscription);
            wanted.push_back({subscription,
                              {rule.name, dialect::withReplayRule(rule.filter, subscription)},
                              rule.filter});
        }
    }
    // A rule cannot be changed in place, and rules without an action give one copy between them.
    for (const RuleChange &change : wanted) {
        const auto &[subscription, rule, oldFilter] = change;
        WEIR_TRY(unlessStopped(stop));
        const std::string standIn = "weir-" + toHex(randomBytes(6));
        WEIR_TRY(catalog->addRule(subscription, {standIn, rule.filter}));
        WEIR_TRY(catalog->removeRule(subscription, rule.name));
        WEIR_TRY(catalog->addRule(subscription, rule));
        WEIR_TRY(catalog->removeRule(subscription, standIn));
        WEIR_TRY(changed(change));
    }
    return {};
}

} // namespace weir::workspace
