#include "app/weirctl/command.h"
#include "app/weirctl/terminal.h"
#include "core/bus/dialect/setting_words.h"
#include "core/operations/deadletters/history/changes.h"
#include "core/operations/entities/deletion.h"
#include "core/operations/entities/settings_change.h"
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
        const bool isKnown = counts.knowsDeadLetters || std::string_view(key) != "dead_letters";
        facts.add(key, isKnown ? Node::integer(count) : Node());
        rows.push_back({label, isKnown ? grouped(count) : "unknown"});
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
    return announce(invocation,
                    recordChange(outcome, *invocation.workspace, entity.path,
                                 "Create " + entity.path, {}, invocation.remark),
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
                                 (enables ? "Enable " : "Disable ") + path, {}, invocation.remark),
                    enables ? "enabled" : "disabled", path, enables ? "Enabled" : "Disabled");
}

Result<> setEntityCommand(const Invocation &invocation, const EntityArguments &arguments)
{
    const std::string path = pathIn(arguments);
    std::map<std::string, std::string> values;
    for (const std::string &assignment : arguments.assignments) {
        const std::size_t mark = assignment.find('=');
        if (mark == std::string::npos)
            return fail(ErrorKind::BadInput, "'{}' is not KEY=VALUE.", oneLine(assignment, 60));
        values[assignment.substr(0, mark)] = assignment.substr(mark + 1);
    }
    if (!arguments.dryRun)
        WEIR_TRY(invocation.workspace->checkWritable());
    WEIR_ASSIGN(const entities::SettingsChange change,
                entities::planChange(*invocation.workspace, path, values, invocation.stop));
    Node lines = Node::array();
    for (const std::string &line : change.lines) {
        lines.add({}, line);
        invocation.json ? printNote(oneLine(line, 700)) : void(printLine(oneLine(line, 700)));
    }
    for (const std::string &caution : change.cautions)
        printNote(oneLine(caution, 1000));
    const bool acts = !arguments.dryRun && !change.lines.empty();
    if (acts && !arguments.yes) {
        WEIR_TRY(checkCanAsk());
        if (!ask(fmt::format("Change {} on {}?", oneLine(path, 300),
                             invocation.workspace->busName()),
                 invocation.stop))
            return fail(ErrorKind::Cancelled, "Nothing was changed.");
    }
    if (acts)
        WEIR_TRY(entities::applyChange(*invocation.workspace, change,
                                       confirmationFor(invocation, path), invocation.stop,
                                       invocation.remark));
    printResult(
        invocation,
        Node::object().add("changed", acts ? Node::string(path) : Node()).add("changes", lines),
        acts ? fmt::format("Changed {}.", oneLine(path, 300)) : "Nothing was changed.");
    return {};
}

Result<> deleteEntityCommand(const Invocation &invocation, const EntityArguments &arguments)
{
    const std::string path = pathIn(arguments);
    const workspace::Workspace &workspace = *invocation.workspace;
    if (!arguments.dryRun)
        WEIR_TRY(workspace.checkWritable());
    WEIR_ASSIGN(const dialect::EntityStatus entity,
                entities::planDeletion(workspace, path, invocation.stop));
    const std::int64_t letters = entity.counts.deadLetters + entity.counts.transferDeadLetters;
    const std::string headline =
        fmt::format("Delete {} on {}, after saving its definition, {} and {}", oneLine(path, 300),
                    workspace.busName(), counted(entity.counts.active, "active message"),
                    counted(letters, "dead letter"));
    if (arguments.dryRun) {
        printResult(invocation,
                    Node::object()
                        .add("deleted", Node())
                        .add("active", entity.counts.active)
                        .add("dead_letters", letters),
                    headline);
        return {};
    }
    printNote(headline);
    if (!workspace.capabilities().closes)
        printNote("This bus cannot keep senders out meanwhile, so stop them first.");
    std::string typed = invocation.confirmation;
    if (typed.empty() && hasKeyboard())
        typed = readLine("To go on, type its name:", invocation.stop).value_or("");
    WEIR_ASSIGN(const std::string file,
                entities::deleteEntity(workspace, path, typed, invocation.stop, invocation.remark));
    printResult(
        invocation, Node::object().add("deleted", path).add("definition", file),
        fmt::format(
            "Deleted {}. Its definition is in {}, and any messages are in 'weirctl dlq history'.",
            oneLine(path, 300), file));
    return {};
}

Result<> addRuleCommand(const Invocation &invocation, const EntityArguments &arguments)
{
    const std::string path = pathIn(arguments);
    const dialect::Rule rule{arguments.ruleName, arguments.settings.filter};
    const Result<> outcome = workspace::addRule(*invocation.workspace, path, rule,
                                                confirmationFor(invocation, path), invocation.stop);
    return announce(invocation,
                    recordChange(outcome, *invocation.workspace, path,
                                 "Add the rule " + rule.name + " to " + path, rule.filter,
                                 invocation.remark),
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
                                 "Remove the rule " + name + " from " + path, {},
                                 invocation.remark),
                    "removed", name, "Removed the rule");
}

} // namespace weir::app
