#include "core/bus/sandbox/entities.h"

#include "core/bus/dialect/names.h"
#include "core/bus/servicebus/atom.h"
#include "core/support/text.h"

#include <algorithm>

namespace weir::sandbox {
namespace {

using namespace dialect;
using namespace servicebus;

std::map<std::string, EntitySettings> byPath(const std::vector<EntitySettings> &entities)
{
    std::map<std::string, EntitySettings> index;
    for (const EntitySettings &settings : entities)
        index.emplace(caseFolded(settings.path), settings);
    return index;
}

Result<> applyProject(Store &store, const std::vector<EntitySettings> &entities)
{
    const std::map<std::string, EntitySettings> stored = byPath(store.entities());
    const std::map<std::string, EntitySettings> wanted = byPath(entities);
    for (auto [path, settings] : wanted) {
        const auto old = stored.find(path);
        if (old != stored.end() && old->second.kind != settings.kind)
            return fail(ErrorKind::BadInput,
                        "The sandbox has '{}' as a {} already. Give it another name, or use "
                        "another data folder.",
                        settings.path, old->second.kind == EntityKind::Topic ? "topic" : "queue");
        if (old != stored.end()) // That is the operator's to set, not the project's.
            settings.availability = old->second.availability;
        if (old == stored.end() || old->second != settings || store.isRetired(path))
            store.saveEntity(settings);
    }
    // Otherwise a renamed subscription would go on forwarding beside its successor.
    for (const auto &[path, settings] : stored) {
        if (!wanted.contains(path) && wanted.contains(topLevelEntity(path)))
            store.retire(path);
    }
    return {};
}

Result<sandbox::Rule> compiled(const dialect::Rule &text)
{
    WEIR_ASSIGN(filter::Filter filter, filter::Filter::parse(text.filter));
    sandbox::Rule rule{text, std::move(filter)};
    if (!text.action.empty()) {
        WEIR_ASSIGN(rule.action, filter::Action::parse(text.action));
    }
    return rule;
}

Ruling<sandbox::Rule> admitted(const dialect::Rule &text)
{
    if (text.name.empty() || text.name.size() > limit::subscriptionNameLength
        || text.name.find('/') != std::string::npos
        || std::max(text.filter.size(), text.action.size()) > limit::filterLength)
        return refuse(condition::argumentError,
                      "A rule's name has 1 to {} characters and no slash, and its filter up to {}.",
                      limit::subscriptionNameLength, limit::filterLength);
    Result<sandbox::Rule> rule = compiled(text);
    if (!rule)
        return refuse(condition::argumentError, "The rule is not valid: {}.", rule.error().message);
    return std::move(*rule);
}

void indexPartitions(Entity &entity, const Entity *top)
{
    if (!top || !top->settings.isPartitioned)
        return;
    for (Queue &queue : entity.queues)
        queue.indexPartitions();
}

auto ruleNamed(Entity &subscription, const std::string &name)
{
    return std::ranges::find_if(subscription.rules, [&name](const sandbox::Rule &rule) {
        return equalIgnoringCase(rule.text.name, name);
    });
}

} // namespace

std::vector<dialect::Rule> Entity::ruleTexts() const
{
    std::vector<dialect::Rule> texts(rules.size());
    std::ranges::transform(rules, texts.begin(), &Rule::text);
    return texts;
}

Result<> Entities::load(const std::vector<EntitySettings> &wanted)
{
    WEIR_TRY(applyProject(m_store, wanted));
    for (const EntitySettings &settings : m_store.entities())
        WEIR_TRY(add(settings));
    for (auto &[path, entity] : m_entities) {
        Entity *topic = find(topLevelEntity(path));
        if (topic && entity.settings.kind == EntityKind::Subscription && !m_store.isRetired(path))
            topic->subscriptions.push_back(&entity);
        indexPartitions(entity, topic);
    }
    return {};
}

Result<> Entities::add(const EntitySettings &settings)
{
    Entity &entity = m_entities[caseFolded(settings.path)];
    entity.settings = settings;
    if (settings.kind == EntityKind::Subscription) {
        const std::vector<dialect::Rule> usual{
            {"$Default", settings.filter.empty() ? "1=1" : settings.filter}};
        const std::string own = m_store.rules(settings.path);
        WEIR_ASSIGN(const auto texts, own.empty() ? usual : readAtomRules(own));
        for (const dialect::Rule &text : texts) {
            WEIR_ASSIGN(Rule rule, compiled(text));
            entity.rules.push_back(std::move(rule));
        }
    } else {
        m_owners
            [entity.scheduled.emplace(m_store, m_store.scheduledQueue(settings.path)).record().id] =
                &entity;
    }
    if (settings.kind == EntityKind::Topic)
        return {};
    for (const SubQueue subQueue :
         {SubQueue::Main, SubQueue::DeadLetters, SubQueue::TransferDeadLetters})
        entity.queues.emplace_back(m_store, m_store.queue(settings.path, subQueue));
    m_owners[entity.queues.front().record().id] = &entity;
    if (settings.requiresSession)
        entity.queues.front().indexSessions();
    return {};
}

Entity *Entities::find(std::string_view path)
{
    const auto found = m_entities.find(caseFolded(path));
    return found == m_entities.end() ? nullptr : &found->second;
}

Entity *Entities::ownerOf(std::int64_t queueId) const
{
    const auto found = m_owners.find(queueId);
    return found == m_owners.end() ? nullptr : found->second;
}

Ruling<> Entities::check(const EntitySettings &settings)
{
    for (const std::string &target : {settings.forwardTo, settings.forwardDeadLettersTo}) {
        if (!target.empty() && (!find(target) || topLevelEntity(target) != target))
            return refuse(condition::argumentError,
                          "There is no queue or topic '{}' to forward to.", target);
    }
    if (settings.maxDeliveries < 1 || settings.maxMessageKilobytes < 1
        || settings.lockDuration.count() < 1 || settings.lockDuration > std::chrono::minutes(5))
        return refuse(condition::argumentError,
                      "The delivery count, the size or the lock duration is out of range.");
    return {};
}

Ruling<Entity *> Entities::create(const EntitySettings &settings,
                                  const std::optional<dialect::Rule> &firstRule)
{
    const bool isSubscription = settings.kind == EntityKind::Subscription;
    const std::string top = topLevelEntity(settings.path);
    Entity *topic = find(top);
    if (find(settings.path))
        return refuse(condition::alreadyExists, "The messaging entity '{}' already exists.",
                      settings.path);
    if (isSubscription != (top != settings.path)
        || Address::parse(settings.path) != Address{settings.path} || settings.path.empty()
        || settings.path.size() > limit::pathLength || settings.path.find('$') != std::string::npos)
        return refuse(condition::argumentError, "The path does not suit this kind of entity.");
    if (isSubscription && (!topic || topic->settings.kind != EntityKind::Topic))
        return refuse(condition::notFound, "There is no topic '{}'.", top);
    WEIR_TRY(check(settings));
    if (!settings.filter.empty())
        WEIR_TRY(admitted(firstRule.value_or(dialect::Rule{"$Default", settings.filter})));

    m_store.saveEntity(settings);
    if (firstRule && !settings.filter.empty())
        m_store.saveRules(settings.path, writeAtomRules({*firstRule}));
    std::ignore = add(settings); // Only its rule could fail, and that has been checked.
    if (isSubscription)
        topic->subscriptions.push_back(find(settings.path));
    indexPartitions(*find(settings.path), find(top));
    return find(settings.path);
}

Ruling<> Entities::update(Entity &entity, EntitySettings settings)
{
    const EntitySettings &old = entity.settings;
    const auto fixedPart = [](const EntitySettings &each) {
        return std::tuple(each.kind, each.requiresSession, each.isPartitioned,
                          each.duplicateWindow.count() > 0);
    };
    if (fixedPart(settings) != fixedPart(old))
        return refuse(
            condition::argumentError,
            "Sessions, partitioning and duplicate detection are set when an entity is created.");
    WEIR_TRY(check(settings));
    settings.path = old.path;
    settings.filter = old.filter;
    entity.settings = settings;
    m_store.saveEntity(settings);
    return {};
}

void Entities::remove(Entity &entity)
{
    const std::string prefix = caseFolded(subscriptionPath(entity.settings.path, ""));
    for (auto next = m_entities.lower_bound(prefix);
         next != m_entities.end() && next->first.starts_with(prefix);
         next = m_entities.lower_bound(prefix))
        remove(next->second);
    if (Entity *topic = find(topLevelEntity(entity.settings.path)))
        std::erase(topic->subscriptions, &entity);
    for (Queue &queue : entity.queues)
        queue.clear();
    if (entity.scheduled)
        entity.scheduled->clear();
    entity.isDeleted = true;
    std::erase_if(m_owners, [&entity](const auto &entry) { return entry.second == &entity; });
    m_store.removeEntity(entity.settings.path);
    m_deleted.push_back(m_entities.extract(caseFolded(entity.settings.path)));
}

Ruling<> Entities::saveRule(Entity &subscription, const dialect::Rule &rule, bool replaces)
{
    if (subscription.settings.kind != EntityKind::Subscription)
        return refuse(condition::notAllowed, "Only a subscription has rules.");
    if (!replaces && ruleNamed(subscription, rule.name) != subscription.rules.end())
        return refuse(condition::alreadyExists, "The rule '{}' already exists.", rule.name);
    WEIR_ASSIGN(Rule fresh, admitted(rule));
    if (replaces)
        WEIR_TRY(removeRule(subscription, rule.name));
    subscription.rules.push_back(std::move(fresh));
    m_store.saveRules(subscription.settings.path, writeAtomRules(subscription.ruleTexts()));
    return {};
}

Ruling<> Entities::removeRule(Entity &subscription, const std::string &name)
{
    const auto rule = ruleNamed(subscription, name);
    if (rule == subscription.rules.end())
        return refuse(condition::notFound, "There is no rule '{}'.", oneLine(name, 80));
    subscription.rules.erase(rule);
    m_store.saveRules(subscription.settings.path, writeAtomRules(subscription.ruleTexts()));
    return {};
}

tl::unexpected<amqp::Condition> missingEntity(std::string_view path)
{
    // The SDKs go by this wording.
    return refuse(condition::notFound, "The messaging entity '{}' could not be found.",
                  oneLine(path, limit::pathLength));
}

} // namespace weir::sandbox
