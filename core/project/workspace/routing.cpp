#include "core/project/workspace/routing.h"

#include "core/bus/dialect/names.h"
#include "core/bus/dialect/replay_rule.h"
#include "core/message/message.h"
#include "core/project/workspace/workspace.h"
#include "core/support/retry.h"
#include "core/support/text.h"
#include <algorithm>

namespace weir::workspace {

using dialect::EntityKind;

Routing::Routing(const Workspace &workspace, const std::stop_token &stop)
    : m_workspace(workspace), m_stop(stop)
{
    refresh();
}

void Routing::refresh()
{
    const auto entities = m_workspace.catalog(m_stop).and_then([this](auto catalog) {
        m_catalog = std::move(catalog);
        return withRetries(m_stop, [this] { return m_catalog->entities(); });
    });
    if (!entities && m_isListed)
        return; // Old rules are a better guard than none.
    m_nodes.clear();
    m_problem.clear();
    m_isListed = entities.has_value();
    m_listsAll =
        m_isListed && m_workspace.capabilities().listing && m_workspace.onlyEntity().empty();
    if (!entities) {
        m_problem = entities.error().message;
        return;
    }
    for (const dialect::EntityStatus &status : *entities)
        m_nodes[caseFolded(status.settings.path)].status = status;
    for (auto &[path, node] : m_nodes) {
        Node *topic = find(dialect::topLevelEntity(node.status.settings.path));
        if (topic && topic != &node)
            topic->subscriptions.push_back(&node);
    }
}

Routing::Node *Routing::find(std::string_view path)
{
    const auto found = m_nodes.find(caseFolded(path));
    return found == m_nodes.end() ? nullptr : &found->second;
}

const dialect::EntityStatus *Routing::entity(std::string_view path) const
{
    const auto found = m_nodes.find(caseFolded(path));
    return found == m_nodes.end() ? nullptr : &found->second.status;
}

std::string Routing::spelling(const std::string &path) const
{
    const dialect::EntityStatus *known = entity(path);
    return known ? known->settings.path : path;
}

std::string Routing::entranceOf(const std::string &destination) const
{
    return m_workspace.capabilities().sendsToSubscriptions ? destination
                                                           : dialect::topLevelEntity(destination);
}

std::vector<std::string> Routing::subscriptionsOf(const std::string &topic) const
{
    std::vector<std::string> paths;
    for (const Node *subscription : m_nodes.at(caseFolded(topic)).subscriptions)
        paths.push_back(subscription->status.settings.path);
    return paths;
}

std::optional<std::chrono::seconds> Routing::duplicateWindowOf(const std::string &path,
                                                               int hops) const
{
    if (!m_workspace.capabilities().listing && m_isListed) // It has no such setting.
        return std::chrono::seconds(0);
    const dialect::EntityStatus *known = entity(path);
    if (!known || hops > 2 * dialect::limit::forwardingHops)
        return std::nullopt;
    std::vector<std::string> next = subscriptionsOf(path);
    if (!known->settings.forwardTo.empty())
        next.push_back(known->settings.forwardTo);
    std::chrono::seconds longest = known->settings.duplicateWindow;
    for (const std::string &each : next) {
        const std::optional<std::chrono::seconds> window = duplicateWindowOf(each, hops + 1);
        if (!window)
            return std::nullopt;
        longest = std::max(longest, *window);
    }
    return longest;
}

void Routing::readRules(Node &subscription)
{
    const std::string &path = subscription.status.settings.path;
    const auto read = [&]() -> Result<> {
        subscription.filters.clear();
        WEIR_ASSIGN(*subscription.rules, m_catalog->rules(path));
        for (const dialect::Rule &rule : *subscription.rules) {
            WEIR_ASSIGN(filter::Filter filter, filter::Filter::parse(rule.filter));
            subscription.filters.push_back(std::move(filter));
        }
        return {};
    };
    subscription.rules.emplace();
    const Result<> outcome = withRetries(m_stop, read);
    if (!outcome && (mayPass(outcome.error()) || outcome.error().kind == ErrorKind::Cancelled)) {
        subscription.rules.reset();
        m_passingFailure = outcome.error();
    } else if (!outcome) {
        subscription.isOpaque = true;
        m_problem = fmt::format("The rules of {} are unknown. {}", path, outcome.error().message);
    }
}

bool Routing::selects(Node &subscription, const Message &message)
{
    if (!subscription.rules && !m_passingFailure)
        readRules(subscription);
    return subscription.isOpaque
           || std::ranges::any_of(subscription.filters, [&message](const filter::Filter &filter) {
                  return filter.selects(message).value_or(false);
              });
}

void Routing::enter(Node &node, const Message &message, int hops, Reach &reach)
{
    const dialect::EntitySettings &settings = node.status.settings;

    if (node.status.isDisabled)
        reach.obstacle = fmt::format("{} is disabled.", settings.path);
    if (settings.requiresSession && message.field(Message::Field::GroupId).isNull())
        reach.obstacle =
            fmt::format("{} needs a session id, and this message has none.", settings.path);

    if (settings.kind == EntityKind::Topic) {
        for (Node *subscription : node.subscriptions) {
            if (selects(*subscription, message))
                enter(*subscription, message, hops, reach);
        }
    } else if (settings.forwardTo.empty()) {
        reach.recipients.push_back(settings.path);
    } else if (Node *next = find(dialect::pathOf(settings.forwardTo));
               next && hops < dialect::limit::forwardingHops) {
        enter(*next, message, hops + 1, reach);
    }
}

Result<Reach> Routing::follow(const std::string &destination, const Message &message)
{
    Reach reach = reachOf(destination, message);
    if (const std::optional<Error> failure = std::exchange(m_passingFailure, {}))
        return Failure(*failure);
    return reach;
}

Reach Routing::reachOf(const std::string &destination, const Message &message)
{
    if (!m_isListed)
        return {.recipients = {destination}};
    Node *const target = find(destination);
    Node *const entrance = find(entranceOf(destination));
    if (!target && !m_listsAll) // Attaching to it shows whether it is there.
        return {.recipients = {destination}};
    if (!target || !entrance)
        return {.obstacle = fmt::format("The bus has no {}.", oneLine(destination, 300))};

    Reach reach;
    enter(*entrance, message, 0, reach);
    if (target != entrance) {
        for (Node *neighbour : entrance->subscriptions) {
            if (neighbour != target && selects(*neighbour, message))
                reach.extras.push_back(neighbour->status.settings.path);
        }
    }
    Reach own;
    if (target != entrance && selects(*target, message))
        enter(*target, message, 0, own);
    if (reach.recipients.empty())
        reach.obstacle =
            fmt::format("Nobody would receive it: no rule on the way from {} selects it.",
                        entrance->status.settings.path);
    else if (target != entrance && own.recipients.empty())
        reach.obstacle =
            fmt::format("No rule on the way through {} selects it; only others would receive it.",
                        target->status.settings.path);
    return reach;
}

std::vector<std::string> Routing::ruleChangesFor(const std::string &subscription) const
{
    std::vector<std::string> changes;
    const Node &node = m_nodes.at(caseFolded(subscription));
    for (const dialect::Rule &rule : node.rules.value_or(std::vector<dialect::Rule>()))
        changes.push_back(fmt::format("{}, rule {}: {}", subscription, rule.name,
                                      dialect::withReplayRule(rule.filter, subscription)));
    return changes;
}

} // namespace weir::workspace
