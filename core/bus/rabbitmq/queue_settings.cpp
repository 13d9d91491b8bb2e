#include "core/bus/rabbitmq/queue_settings.h"

#include "core/bus/rabbitmq/delivery_limit.h"
#include "core/bus/rabbitmq/management_api.h"
#include "core/bus/rabbitmq/plan.h"
#include "core/bus/rabbitmq/rabbit_node.h"
#include "core/bus/rabbitmq/words.h"
#include "core/support/text.h"

#include <QRegularExpression>

namespace weir::rabbitmq {
namespace {

constexpr const char *deliveriesKey = "max_deliveries";
constexpr const char *lifetimeKey = "time_to_live_seconds";

/// By their names in a policy. An empty one is left out of it.
using PolicyValues = std::map<std::string, std::optional<std::int64_t>>;

/// The API's view is some seconds old. Gives the last one if the condition stays unmet.
Result<Survey::Queue> awaitListing(bus::Connection &connection, const std::string &name,
                                   const std::function<bool(const Survey::Queue &)> &condition)
{
    for (const auto deadline = SteadyClock::now() + std::chrono::seconds(20);;) {
        WEIR_ASSIGN(const Survey *survey, neededSurvey(connection, {}));
        const auto found = survey->queues.find(name);
        if (found == survey->queues.end())
            return fail(ErrorKind::NotFound, "The bus has no queue {}.", oneLine(name, 300));
        if (condition(found->second) || SteadyClock::now() > deadline)
            return found->second;
        WEIR_TRY(connection.waitFor([] { return false; }, Milliseconds(500)));
    }
}

Result<std::vector<std::string>> remarksOn(bus::Connection &connection, const Survey &survey,
                                           const std::string &name)
{
    const Survey::Queue &queue = survey.queues.at(name);
    const auto listOf = [](const Properties &arguments) {
        json::Node all = json::Node::object();
        for (const auto &[key, value] : arguments)
            all.add(key, {value.asReal() || value.asBoolean() ? json::Node::Kind::Number
                                                              : json::Node::Kind::String,
                          value.toText()});
        return json::compact(all);
    };
    std::vector<std::string> remarks{fmt::format("{} is a {} queue with the arguments {}", name,
                                                 queue.type, listOf(queue.arguments))};
    if (!queue.showsPolicy)
        remarks.emplace_back("The broker did not show its policy.");
    if (!queue.policyName.empty())
        remarks.push_back("Its policy is " + queue.policyName);
    for (const auto &[key, value] : queue.policy)
        remarks.push_back(fmt::format("By policy, {} is {}", key, value));
    for (const auto &[exchange, key] : std::set(queue.bindings.begin(), queue.bindings.end())) {
        const std::string &type = survey.exchanges.at(exchange).type;
        std::vector<Properties> all(1);
        if (type != "direct" && type != "topic" && type != "fanout") {
            WEIR_ASSIGN(all, readBindings(connection.endpoint(), exchange, queueNode(name), key,
                                          connection.options().stop));
        }
        for (const Properties &arguments : all)
            remarks.push_back(fmt::format("It is bound to the {} exchange {} with the key '{}'{}",
                                          type, exchange, key,
                                          arguments.empty() ? "" : " and " + listOf(arguments)));
    }
    return remarks;
}

/// Of an argument and a policy, the lower holds.
Result<> checkNotOverruled(const Survey::Queue &queue, const std::string &key,
                           const std::string &setting, std::optional<std::int64_t> wanted)
{
    const std::optional<std::int64_t> argument =
        valueIn(queue.arguments, "x-" + setting).asInteger();
    if (argument && *argument >= 0 && *argument < wanted.value_or(INT64_MAX))
        return fail(ErrorKind::Refused,
                    "'{}' can only be lowered here. The queue's argument x-{} = {} cannot change, "
                    "and would overrule a policy.",
                    key, setting, *argument);
    return {};
}

Result<PolicyValues> policyValuesFor(const bus::Connection &connection, const Survey::Queue &queue,
                                     const dialect::EntitySettings &to,
                                     const std::vector<std::string> &keys)
{
    PolicyValues values;
    if (std::ranges::count(keys, lifetimeKey) > 0) {
        std::optional<std::int64_t> &lifetime = values["message-ttl"];
        if (to.timeToLive.count() > 0)
            lifetime = Milliseconds(to.timeToLive).count();
        WEIR_TRY(checkNotOverruled(queue, lifetimeKey, "message-ttl", lifetime));
    }
    if (std::ranges::count(keys, deliveriesKey) == 0)
        return values;
    if (queue.type != "quorum")
        return fail(ErrorKind::Refused,
                    "'{}' has no meaning for a {} queue, which counts no deliveries.",
                    deliveriesKey, queue.type);
    if (spareDeliveriesOf(connection.layout(), to) > 0)
        return fail(
            ErrorKind::Refused,
            "A stage reads this queue and counts its failures itself. Change '{}' in the project.",
            deliveriesKey);
    std::optional<std::int64_t> &limit = values["delivery-limit"];
    if (to.maxDeliveries != dialect::unlimitedDeliveries)
        limit = to.maxDeliveries - 1;
    WEIR_TRY(checkNotOverruled(queue, deliveriesKey, "delivery-limit", limit));
    if (!limit && usualDeliveryLimit(connection))
        limit = -1;
    return values;
}

Result<Survey::Queue> queueToChange(bus::Connection &connection,
                                    const dialect::EntitySettings &entity)
{
    if (!hasQueue(entity))
        return fail(ErrorKind::Refused, "{} has no queue, and so no settings on RabbitMQ.",
                    entity.path);
    WEIR_ASSIGN(Survey::Queue queue,
                queueWithPolicy(connection, nameAt(connection.nodeOf(entity.path))));
    if (queue.type == "stream")
        return fail(ErrorKind::Refused, "{} is a stream, and Weir changes only queues.",
                    oneLine(entity.path, 300));
    if (!queue.showsPolicy)
        return fail(ErrorKind::Refused,
                    "RabbitMQ's management API does not show this queue's policy, which a new one "
                    "would displace. Turn on the broker's statistics.");
    return queue;
}

/// Only the policy with the highest priority applies, so this one has all keys of the one before.
json::Node policyAfter(const json::Node &before, const std::string &name,
                       const Survey::Queue &queue, const PolicyValues &values)
{
    json::Node definition = json::Node::object();
    for (const json::Node &member : before["definition"].children) {
        if (!values.contains(member.name))
            definition.add(member.name, member);
    }
    for (const auto &[setting, value] : values) {
        if (value)
            definition.add(setting, *value);
    }
    if (definition.children.empty()) // A policy must say something, so it says what holds anyway.
        definition.add("overflow", queue.setting("overflow").value_or("drop-head"));
    const std::int64_t priority = QByteArrayView(before["priority"].text).toLongLong();
    return json::Node::object()
        .add("pattern",
             '^' + QRegularExpression::escape(QString::fromStdString(name)).toStdString() + '$')
        .add("apply-to", "queues")
        .add("priority", priority + (queue.policyName == ownPolicyOf(name) ? 0 : 1))
        .add("definition", definition);
}

} // namespace

Result<const Survey *> neededSurvey(bus::Connection &connection, Milliseconds maxAge)
{
    WEIR_ASSIGN(RabbitNode * node, RabbitNode::of(connection));
    WEIR_ASSIGN(const Survey *survey, node->survey(maxAge));
    if (!survey)
        return fail(ErrorKind::Refused,
                    "Only RabbitMQ's management API shows policies, bindings and the queues beyond "
                    "the project's. Name it in the URL: ?management=http://HOST:PORT");
    return survey;
}

Result<Survey::Queue> queueWithPolicy(bus::Connection &connection, const std::string &name)
{
    return awaitListing(connection, name, &Survey::Queue::showsPolicy);
}

std::string ownPolicyOf(const std::string &name)
{
    return "weir.queue." + name;
}

void noteSettings(const bus::Connection &connection, const Survey::Queue &queue,
                  dialect::EntitySettings &settings)
{
    const std::optional<std::int64_t> limit =
        queue.type == "quorum" ? queue.deliveryLimit(usualDeliveryLimit(connection)) : std::nullopt;
    if (!limit || *limit >= dialect::unlimitedDeliveries)
        settings.maxDeliveries = dialect::unlimitedDeliveries;
    else if (*limit + 1 - spareDeliveriesOf(connection.layout(), settings)
             != settings.maxDeliveries)
        settings.maxDeliveries = int(*limit + 1);
    // A project has whole seconds, and zero is never.
    const std::optional<std::int64_t> lifetime = queue.lowerOfBoth("message-ttl");
    settings.timeToLive = std::chrono::ceil<std::chrono::seconds>(
        Milliseconds(lifetime ? std::max<std::int64_t>(*lifetime, 1) : 0));
    settings.deadLettersExpired = lifetime && queue.setting("dead-letter-exchange");
}

Result<bus::Catalog::Definition> readDefinition(bus::Connection &connection,
                                                const dialect::EntitySettings &entity)
{
    bus::Catalog::Definition definition{entity};
    const auto &written = connection.layout().addresses;
    if (written.contains(entity.path))
        definition.addresses["address"] = written.at(entity.path);
    if (!hasQueue(entity))
        return definition;
    WEIR_ASSIGN(RabbitNode * node, RabbitNode::of(connection));
    WEIR_ASSIGN(const DeadLetterRoute route, node->deadLetterRoute(entity.path));
    const bool hasOwn = route.kind == DeadLetterRoute::Kind::Own;
    if (hasOwn && route.queue != entity.path + ".dlq" && entity.forwardDeadLettersTo.empty())
        definition.addresses["dead_letter_address"] =
            route.queue.starts_with('/') ? queueNode(route.queue) : route.queue;
    WEIR_ASSIGN(const Survey *survey, node->survey(std::chrono::seconds(30)));
    const std::string name = nameAt(connection.nodeOf(entity.path));
    if (!survey || !survey->queues.contains(name)) {
        definition.remarks = {
            "This is what the project says. The management API did not show the queue."};
        return definition;
    }
    noteSettings(connection, survey->queues.at(name), definition.settings);
    WEIR_ASSIGN(definition.remarks, remarksOn(connection, *survey, name));
    definition.remarks.push_back("Its dead letters: " + route.text());
    if (hasOwn && survey->queues.contains(route.queue)) {
        WEIR_ASSIGN(auto more, remarksOn(connection, *survey, route.queue));
        std::ranges::move(more, std::back_inserter(definition.remarks));
    }
    return definition;
}

Result<std::vector<std::string>> planPolicy(bus::Connection &connection,
                                            const dialect::EntitySettings &to,
                                            const std::vector<std::string> &keys)
{
    for (const std::string &key : keys) {
        if (key != deliveriesKey && key != lifetimeKey)
            return fail(ErrorKind::Refused,
                        "'{}' cannot be set on RabbitMQ. The keys there are {} and {}.", key,
                        deliveriesKey, lifetimeKey);
    }
    WEIR_ASSIGN(const Survey::Queue queue, queueToChange(connection, to));
    WEIR_ASSIGN(const PolicyValues values, policyValuesFor(connection, queue, to, keys));
    const std::string own = ownPolicyOf(nameAt(connection.nodeOf(to.path)));
    std::vector<std::string> cautions;
    if (queue.policyName.empty())
        cautions.push_back(fmt::format(
            "The queue gets the policy {}, which keeps out any of lower priority.", own));
    else if (queue.policyName != own)
        cautions.push_back(fmt::format("The queue gets the policy {0}, with all keys of {1}. Later "
                                       "changes of {1} no longer reach this queue.",
                                       own, queue.policyName));
    const auto isLimit = [](const auto &entry) { return entry.second.value_or(-1) >= 0; };
    if (!queue.setting("dead-letter-exchange") && std::ranges::any_of(values, isLimit))
        cautions.emplace_back("It has no dead-letter exchange, so RabbitMQ deletes a message that "
                              "reaches the limit.");
    return cautions;
}

Result<> applyPolicy(bus::Connection &connection, const dialect::EntitySettings &from,
                     const dialect::EntitySettings &to)
{
    std::vector<std::string> keys;
    if (from.maxDeliveries != to.maxDeliveries)
        keys.emplace_back(deliveriesKey);
    if (from.timeToLive != to.timeToLive)
        keys.emplace_back(lifetimeKey);
    WEIR_ASSIGN(const Survey::Queue queue, queueToChange(connection, to));
    WEIR_ASSIGN(const PolicyValues values, policyValuesFor(connection, queue, to, keys));
    const std::string name = nameAt(connection.nodeOf(to.path));
    const std::stop_token &stop = connection.options().stop;
    WEIR_ASSIGN(const json::Node before, readPolicy(connection.endpoint(), queue.policyName, stop));
    WEIR_TRY(putPolicy(connection.endpoint(), ownPolicyOf(name),
                       policyAfter(before, name, queue, values), stop));
    // The change is made whatever becomes of this wait, and the caller checks the outcome.
    std::ignore = awaitListing(connection, name, [&](const Survey::Queue &listed) {
        dialect::EntitySettings shown = to;
        noteSettings(connection, listed, shown);
        return listed.policyName == ownPolicyOf(name) && shown.maxDeliveries == to.maxDeliveries
               && shown.timeToLive == to.timeToLive;
    });
    return {};
}

} // namespace weir::rabbitmq
