#include "core/project/entity_text.h"

#include "core/bus/dialect/names.h"
#include "core/bus/dialect/replay_rule.h"
#include "core/message/filter/filter.h"
#include "core/project/entity_settings.h"
#include "core/support/json/node.h"
#include "core/support/text.h"

#include <climits>

namespace weir::project {
namespace {

// TOML reads JSON's escapes.
std::string tomlString(const std::string &text)
{
    return json::compact(json::Node::string(text));
}

std::string tomlLine(const std::string &key, const std::string &value)
{
    return fmt::format("{} = {}\n", key, key.starts_with("forward") ? tomlString(value) : value);
}

/// Empty if a project's one filter cannot stand for the rules.
std::optional<std::string> filterLinesOf(const std::string &path,
                                         const std::vector<dialect::Rule> &rules)
{
    const std::string replayRule = dialect::withReplayRule("", path);
    const std::string tail = ") AND (" + replayRule + ')';
    std::vector<std::string> filters;
    bool isAddressable = !rules.empty();
    for (const dialect::Rule &rule : rules) {
        const std::string &whole = rule.filter;
        const bool isWrapped = whole.starts_with('(') && whole.ends_with(tail);
        isAddressable = isAddressable && (isWrapped || whole == replayRule);
        filters.push_back(isWrapped             ? whole.substr(1, whole.size() - tail.size() - 1)
                          : whole == replayRule ? "1=1"
                                                : whole);
    }
    const std::string text = rules.empty() ? "1=0" : joined(filters, " OR ");
    if (!filter::Filter::parse(text)
        || dialect::withReplayRule(text, path).size() > dialect::limit::filterLength)
        return std::nullopt;
    return (text == "1=1" ? "" : tomlLine("filter", tomlString(text)))
           + (isAddressable ? "" : "replay_rule = false\n");
}

} // namespace

std::map<std::string, std::string> valuesOf(const dialect::EntitySettings &entity)
{
    const auto number = [](std::int64_t value) {
        return std::to_string(std::min<std::int64_t>(value, INT_MAX));
    };
    const auto flag = [](bool isSet) { return isSet ? "true" : "false"; };
    std::map<std::string, std::string> values;
    if (entity.kind != dialect::EntityKind::Topic)
        values = {{"max_deliveries", number(entity.maxDeliveries)},
                  {"lock_seconds", number(entity.lockDuration.count())},
                  {"sessions", flag(entity.requiresSession)},
                  {"time_to_live_seconds", number(entity.timeToLive.count())},
                  {"dead_letter_expired", flag(entity.deadLettersExpired)},
                  {"forward_to", entity.forwardTo},
                  {"forward_dead_letters_to", entity.forwardDeadLettersTo}};
    if (entity.kind != dialect::EntityKind::Subscription) {
        values["duplicate_window_seconds"] = number(entity.duplicateWindow.count());
        values["max_message_kilobytes"] = number(entity.maxMessageKilobytes);
        values["partitioned"] = flag(entity.isPartitioned);
    }
    return values;
}

Result<dialect::EntitySettings> withValues(const dialect::EntitySettings &entity,
                                           const std::map<std::string, std::string> &changes)
{
    const auto values = valuesOf(entity);
    Section::Names keys;
    toml::table table;
    for (const auto &[key, own] : values) {
        keys.push_back(key);
        const std::string &value = changes.contains(key) ? changes.at(key) : own;
        const bool isNothing = changes.contains(key) && matches(value, "never|off|none");
        if (key.starts_with("forward"))
            table.insert(key, isNothing ? std::string() : dialect::pathOf(value));
        else if (key == "max_deliveries" && value == "unlimited")
            table.insert(key, std::int64_t(dialect::unlimitedDeliveries));
        else if (isNothing || matches(value, R"(-?\d{1,18})"))
            table.insert(key, std::int64_t(isNothing ? 0 : std::stoll(value)));
        else if (value == "true" || value == "false")
            table.insert(key, value == "true");
        else
            table.insert(key, value);
    }
    for (const auto &change : changes) {
        if (!values.contains(change.first))
            return fail(ErrorKind::BadInput, "'{}' cannot be set. The keys here are: {}.",
                        oneLine(change.first, 60), joined({keys.begin(), keys.end()}, ", "));
    }
    const std::string source = "settings";
    WEIR_ASSIGN(const Section section, Section::of(table, source, keys));
    Result<dialect::EntitySettings> read = readEntity(section, entity.kind, entity.path);
    if (!read) // There is no file or line to name.
        return fail(ErrorKind::BadInput, "Nothing was changed: {}",
                    read.error().message.substr(read.error().message.find(": ") + 2));
    return read;
}

std::string tableOf(const bus::Catalog::Definition &definition,
                    const std::vector<dialect::Rule> &rules, std::vector<std::string> &notes)
{
    const dialect::EntitySettings &entity = definition.settings;
    const bool isSubscription = entity.kind == dialect::EntityKind::Subscription;
    std::string text = fmt::format(
        "[{}.{}{}]\n", entity.kind == dialect::EntityKind::Queue ? "queues" : "topics",
        tomlString(dialect::topLevelEntity(entity.path)),
        isSubscription
            ? ".subscriptions." + tomlString(entity.path.substr(entity.path.rfind('/') + 1))
            : "");
    const auto defaults = valuesOf({entity.kind});
    for (const auto &[key, value] : valuesOf(entity)) {
        if (value != defaults.at(key))
            text += tomlLine(key, value);
    }
    const auto remark = [&](const std::string &what) {
        text += "# " + notes.emplace_back(oneLine(entity.path + ": " + what, 7000)) + '\n';
    };
    for (const auto &[key, address] : definition.addresses)
        text += tomlLine(key, tomlString(address));
    for (const std::string &each : definition.remarks)
        text += "# " + oneLine(each, 7000) + '\n';
    if (entity.kind == dialect::EntityKind::Topic && entity.timeToLive.count() > 0)
        remark(fmt::format("its time to live of {} is left out.",
                           counted(entity.timeToLive.count(), "second")));
    if (!isSubscription)
        return text;
    const std::optional<std::string> lines = filterLinesOf(entity.path, rules);
    text += lines.value_or("filter = \"1=0\"\n");
    if (!lines)
        remark("its rules do not fit one filter, so this one selects nothing.");
    for (const dialect::Rule &rule : rules) {
        if (!lines || rules.size() > 1 || !rule.action.empty())
            remark(fmt::format("on the bus, the rule {} is {}{}", rule.name, rule.filter,
                               rule.action.empty() ? "" : "; then " + rule.action));
    }
    return text;
}

} // namespace weir::project
