#include "core/bus/sandbox/operations.h"

#include <QtEndian>

namespace weir::sandbox::operations {
namespace {

using namespace dialect;

// In the order of a correlation filter's list.
constexpr std::array<std::pair<const char *, const char *>, 8> correlationFields = {
    {{"correlation-id", "sys.CorrelationId"},
     {"message-id", "sys.MessageId"},
     {"to", "sys.To"},
     {"reply-to", "sys.ReplyTo"},
     {"label", "sys.Label"},
     {"session-id", "sys.SessionId"},
     {"reply-to-session-id", "sys.ReplyToSessionId"},
     {"content-type", "sys.ContentType"}}};

enum Descriptor : quint64 {
    RuleDescription = 0x13700000004,
    NoAction = 0x13700000005,
    SqlAction = 0x13700000006,
    SqlFilter = 0x1370000006,
    CorrelationFilter = 0x1370000009,
};

std::string describedList(Descriptor descriptor, const std::vector<std::string> &items)
{
    std::string bytes("\x00\x80________", 10);
    qToBigEndian<quint64>(descriptor, &bytes[2]);
    return bytes + encoding::list({items.begin(), items.end()});
}

std::string encodedFilter(const dialect::Rule &rule)
{
    if (!rule.correlation)
        return describedList(SqlFilter, {Value::text(rule.filter).encoded()});
    std::vector<std::string> items;
    items.reserve(correlationFields.size() + 1);
    for (const auto &[key, name] : correlationFields)
        items.push_back(valueIn(*rule.correlation, name).encoded());
    Properties own = *rule.correlation;
    std::erase_if(own, [](const Property &test) { return test.name.starts_with("sys."); });
    items.push_back(mapOf(own, Value::text).encoded());
    return describedList(CorrelationFilter, items);
}

Properties mapIn(const Properties &entries, const char *name)
{
    return propertiesOf(valueIn(entries, name).encoded());
}

Body addRule(const proton::value &request, Broker &broker, Place place)
{
    WEIR_ASSIGN(const auto name, argument<std::string>(request, "rule-name"));
    const Properties description =
        mapIn(propertiesOf(amqp::encodeValue(request)), "rule-description");
    dialect::Rule rule{name, valueIn(mapIn(description, "sql-filter"), "expression").toText()};
    if (rule.filter.empty()) {
        const Properties filter = mapIn(description, "correlation-filter");
        Properties equalities = mapIn(filter, "properties");
        for (const auto &[key, field] : correlationFields) {
            if (const Value value = valueIn(filter, key); !value.isNull())
                equalities.push_back({field, value});
        }
        rule = dialect::Rule::correlating(name, std::move(equalities));
    }
    rule.action = valueIn(mapIn(description, "sql-rule-action"), "expression").toText();
    WEIR_TRY(broker.directory().saveRule(*place.entity, rule));
    return proton::value();
}

Body removeRule(const proton::value &request, Broker &broker, Place place)
{
    WEIR_ASSIGN(const auto name, argument<std::string>(request, "rule-name"));
    WEIR_TRY(broker.directory().removeRule(*place.entity, name));
    return proton::value();
}

Body enumerateRules(const proton::value &request, Broker &, Place place)
{
    WEIR_ASSIGN(auto skip, argument<std::int64_t>(request, "skip"));
    WEIR_ASSIGN(const auto top, argument<std::int64_t>(request, "top"));
    std::vector<std::string> entries;
    for (const dialect::Rule &rule : place.entity->ruleTexts()) {
        if (skip > 0 || std::ssize(entries) >= top) {
            skip -= skip > 0 ? 1 : 0;
            continue;
        }
        const std::string action =
            rule.action.empty() ? describedList(NoAction, {})
                                : describedList(SqlAction, {Value::text(rule.action).encoded()});
        const std::string whole = describedList(
            RuleDescription, {encodedFilter(rule), action, Value::text(rule.name).encoded()});
        entries.push_back(
            mapOf({{"rule-description", Value::fromEncoded(whole)}}, Value::text).encoded());
    }
    const Value rules = Value::fromEncoded(encoding::list({entries.begin(), entries.end()}));
    return amqp::decodeValue(mapOf({{"rules", rules}}, Value::text).encoded());
}

} // namespace

Operation onRules(std::string_view name)
{
    return name == operation::addRule          ? addRule
           : name == operation::removeRule     ? removeRule
           : name == operation::enumerateRules ? enumerateRules
                                               : nullptr;
}

} // namespace weir::sandbox::operations
