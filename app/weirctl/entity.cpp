#include "app/weirctl/command.h"
#include "app/weirctl/terminal.h"
#include "core/bus/dialect/setting_words.h"
#include "core/operations/deadletters/history/changes.h"
#include "core/project/workspace/editing.h"
#include "core/project/workspace/looking.h"
#include "core/support/text.h"

namespace weir::app {
namespace {

using deadletters::recordChange;
using dialect::EntityKind;
using json::Node;

Result<> announce(const Invocation &invocation, const Result<> &outcome, const char *key,
                  const std::string &what, const char *verb)
{
    WEIR_TRY(outcome);
    printResult(invocation, Node::object().add(key, what),
                fmt::format("{} {}.", verb, oneLine(what, 400)));
    return {};
}

std::string pathIn(const EntityArguments &arguments)
{
    return dialect::pathOf(arguments.settings.path);
}

} // namespace

Result<> showEntityCommand(const Invocation &invocation, const EntityArguments &arguments)
{
    WEIR_ASSIGN(const workspace::Description found,
                workspace::describe(*invocation.workspace, pathIn(arguments), invocation.stop));
    const auto &[settings, counts, isDisabled] = found.status;
    const char *kind = std::array{"queue", "topic", "subscription"}.at(std::size_t(settings.kind));
    Node facts = Node::object().add("path", settings.path).add("kind", kind);
    Rows rows{{kind, oneLine(settings.path, 400)}};
    for (const auto &[key, label, count] :
         {std::tuple("active", "Active", counts.active),
          std::tuple("dead_letters", "Dead letters", counts.deadLetters),
          std::tuple("scheduled", "Scheduled", counts.scheduled)}) {
        facts.add(key, count);
        rows.push_back({label, grouped(count)});
    }
    Node values = Node::object();
    for (const auto &[key, value] : found.facts) {
        values.add(key, value);
        const auto [label, words] = dialect::settingInWords(key, value);
        rows.push_back({label, oneLine(words, 400)});
    }
    facts.add("settings", values);
    Node rules = Node::array();
    for (const dialect::Rule &rule : found.rules) {
        rules.add({}, Node::object()
                          .add("name", rule.name)
                          .add("filter", rule.filter)
                          .add("action", textOrNull(rule.action)));
        rows.push_back(
            {"rule " + oneLine(rule.name, 80),
             oneLine(rule.filter + (rule.action.empty() ? "" : "; then " + rule.action), 2100)});
    }
    invocation.json ? void(printJson(facts.add("rules", rules))) : printTable(rows, 2);
    return {};
}

Result<> createEntityCommand(const Invocation &invocation, const EntityArguments &arguments)
{
    dialect::EntitySettings entity = arguments.settings;
    entity.path = pathIn(arguments);
    entity.kind = arguments.isTopic                                     ? EntityKind::Topic
                  : dialect::topLevelEntity(entity.path) != entity.path ? EntityKind::Subscription
                                                                        : EntityKind::Queue;
    entity.lockDuration = std::chrono::seconds(arguments.lockSeconds);
    WEIR_TRY(confirmChange(invocation, entity.path));
    const Result<> outcome =
        workspace::createEntity(*invocation.workspace, entity, invocation.stop);
    return announce(
        invocation,
        recordChange(outcome, *invocation.workspace, entity.path, "Create " + entity.path),
        "created", entity.path, "Created");
}

Result<> switchEntityCommand(const Invocation &invocation, const EntityArguments &arguments,
                             bool enables)
{
    const std::string path = pathIn(arguments);
    const Result<> outcome = workspace::setEnabled(
        *invocation.workspace, path, enables, confirmationFor(invocation, path), invocation.stop);
    return announce(invocation,
                    recordChange(outcome, *invocation.workspace, path,
                                 (enables ? "Enable " : "Disable ") + path),
                    enables ? "enabled" : "disabled", path, enables ? "Enabled" : "Disabled");
}

Result<> addRuleCommand(const Invocation &invocation, const EntityArguments &arguments)
{
    const std::string path = pathIn(arguments);
    const dialect::Rule rule{arguments.ruleName, arguments.settings.filter};
    const Result<> outcome = workspace::addRule(*invocation.workspace, path, rule,
                                                confirmationFor(invocation, path), invocation.stop);
    return announce(invocation,
                    recordChange(outcome, *invocation.workspace, path,
                                 "Add the rule " + rule.name + " to " + path, rule.filter),
                    "added", rule.name, "Added the rule");
}

Result<> removeRuleCommand(const Invocation &invocation, const EntityArguments &arguments)
{
    const std::string path = pathIn(arguments);
    const std::string &name = arguments.ruleName;
    const Result<> outcome = workspace::removeRule(
        *invocation.workspace, path, name, confirmationFor(invocation, path), invocation.stop);
    return announce(invocation,
                    recordChange(outcome, *invocation.workspace, path,
                                 "Remove the rule " + name + " from " + path),
                    "removed", name, "Removed the rule");
}

} // namespace weir::app
