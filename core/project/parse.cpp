#include "core/bus/dialect/names.h"
#include "core/project/builtin/builtin.h"
#include "core/project/dedupe_settings.h"
#include "core/project/entity_settings.h"
#include "core/project/feed_settings.h"
#include "core/project/handler_settings.h"
#include "core/project/project.h"
#include "core/project/section.h"
#include "core/support/files/text_reader.h"
#include "core/support/text.h"

#include <QFileInfo>

#include <climits>
#include <set>

namespace weir::project {
namespace {

using dialect::EntityKind;
using dialect::EntitySettings;

class Parser
{
public:
    explicit Parser(std::string folder) : m_folder(std::move(folder)) {}

    Result<Project> parse(const Section &root)
    {
        WEIR_TRY(readOperation(root));
        WEIR_TRY(addEntities(root));
        for (std::size_t i = 0; i < m_project.entities.size(); ++i)
            WEIR_TRY(connectForwarding(m_project.entities[i], m_entitySections[i]));

        WEIR_ASSIGN(
            const auto stages,
            root.listed("dedupe", {"name", "from", "to", "compare", "ignore", "duplicates",
                                   "keep_bodies", "store", "table", "table_connection", "deletions",
                                   "deletion_limit", "ledger_days", "process", "key"}));
        for (const Section &section : stages)
            WEIR_TRY(addDedupeStage(section));
        WEIR_ASSIGN(const auto consumers,
                    root.listed("consumer",
                                {"name", "from", "to", "handler", "concurrency", "backoff_seconds",
                                 "timeout_seconds", "pause_after", "transactions", "command",
                                 "persistent", "pass_variables", "url", "headers", "levels"}));
        for (const Section &section : consumers)
            WEIR_TRY(addConsumer(section));
        const auto feedDestination = [this](const Section &feed) {
            return destination(feed, "to");
        };
        WEIR_TRY(addFeeds(root, m_folder, feedDestination, m_project));
        shareSecretVariables();
        return std::move(m_project);
    }

private:
    void shareSecretVariables()
    {
        std::set<std::string> variables;
        for (const ConsumerSettings &consumer : m_project.consumers)
            variables.merge(handlers::variablesOf(consumer.handler));
        if (const std::string name = m_project.alerts.webhookVariable(); !name.empty())
            variables.insert(name);
        for (const DedupeSettings &stage : m_project.dedupeStages)
            variables.insert(stage.connectionVariable);
        for (ConsumerSettings &consumer : m_project.consumers)
            consumer.handler.secretVariables = variables;
    }

    Result<> addEntities(const Section &root)
    {
        const auto receivable = [](Section::Names own) {
            own.insert(own.begin(), {"max_deliveries", "lock_seconds", "sessions", "forward_to",
                                     "forward_dead_letters_to", "time_to_live_seconds",
                                     "dead_letter_expired", "address", "dead_letter_address"});
            return own;
        };
        WEIR_ASSIGN(const auto queues,
                    root.named("queues", receivable({"duplicate_window_seconds",
                                                     "max_message_kilobytes", "partitioned"})));
        for (const auto &[name, section] : queues)
            WEIR_TRY(addEntity(section, EntityKind::Queue, name, name));

        WEIR_ASSIGN(const auto topics,
                    root.named("topics", {"duplicate_window_seconds", "max_message_kilobytes",
                                          "partitioned", "address", "subscriptions"}));
        for (const auto &[topic, section] : topics) {
            WEIR_TRY(addEntity(section, EntityKind::Topic, topic, topic));
            WEIR_ASSIGN(const auto subscriptions,
                        section.named("subscriptions", receivable({"filter", "replay_rule"})));
            for (const auto &[name, inner] : subscriptions)
                WEIR_TRY(addEntity(inner, EntityKind::Subscription, name,
                                   dialect::subscriptionPath(topic, name)));
        }
        return {};
    }

    Result<> addEntity(const Section &section, EntityKind kind, const std::string &name,
                       const std::string &path)
    {
        constexpr std::size_t maxEntities = 10'000;
        if (const Result<> named = checkName(name, kind); !named)
            return section.error({}, named.error().message);
        if (!m_paths.insert(caseFolded(path)).second)
            return section.error({}, fmt::format("'{}' is declared twice. Queues and topics share "
                                                 "their names, and letter case does not count.",
                                                 path));
        if (m_paths.size() > maxEntities)
            return section.error(
                {}, fmt::format("a project may have at most {} entities.", maxEntities));
        WEIR_ASSIGN(m_project.entities.emplace_back(), readEntity(section, kind, path));
        m_entitySections.push_back(section);
        WEIR_TRY(readAddresses(section, path));
        bool hasReplayRule = kind == EntityKind::Subscription;
        WEIR_TRY(section.read("replay_rule", hasReplayRule));
        if (hasReplayRule)
            m_project.addressable.insert(path);
        if (matches(m_project.entities.back().filter,
                    R"((?is).*\bIsDuplicate\s*(=|<>|!=)\s*"?(TRUE|FALSE)\b.*)"))
            warn(section, "filter",
                 "IsDuplicate is text, so this comparison never holds. Write 'FALSE' or 'TRUE' in "
                 "single quotes.");
        return {};
    }

    Result<> readAddresses(const Section &section, const std::string &path)
    {
        for (const auto &[key, address] :
             {std::pair("address", path),
              std::pair("dead_letter_address", dialect::deadLetterAddress(path))}) {
            if (section.has(key)) {
                WEIR_ASSIGN(m_project.addresses[address], section.required(key));
            }
        }
        return {};
    }

    Result<> readOperation(const Section &root)
    {
        if (root.has("credits_per_second"))
            WEIR_TRY(root.read("credits_per_second", m_project.creditsPerSecond.emplace(), 0,
                               1'000'000));
        WEIR_ASSIGN(const auto section,
                    root.inner("alerts", {"dead_letter_growth", "backlog", "duplicate_rate_fall",
                                          "deletions_held", "feed_late", "feed_small", "webhook"}));
        if (!section)
            return {};
        AlertSettings &alerts = m_project.alerts;
        WEIR_TRY(section->read("dead_letter_growth", alerts.deadLetterGrowth, 0, INT_MAX));
        WEIR_TRY(section->read("backlog", alerts.backlog, 0, INT_MAX));
        WEIR_TRY(section->read("duplicate_rate_fall", alerts.duplicateRateFall, 0, 100));
        WEIR_TRY(section->read("deletions_held", alerts.deletionsHeld, 0, INT_MAX));
        WEIR_TRY(section->read("feed_late", alerts.feedLate, 0, 1000));
        WEIR_TRY(section->read("feed_small", alerts.feedSmall, 0, 100));
        WEIR_TRY(section->read("webhook", alerts.webhook));
        if (!matches(alerts.webhook, R"(|\$\{\w+\}|https?://[^@\s]+)"))
            return section->error("webhook", "'webhook' is an http:// or https:// address, or "
                                             "\"${NAME}\" for one in the environment.");
        return {};
    }

    Result<const EntitySettings *> declared(const Section &section, std::string_view key) const
    {
        WEIR_ASSIGN(const std::string path, section.required(key));
        if (const EntitySettings *entity = m_project.entity(path))
            return entity;
        return section.error(key,
                             fmt::format("'{}' is not declared as a queue, topic or subscription.",
                                         oneLine(path, 80)));
    }

    void warn(const Section &section, std::string_view key, std::string_view problem)
    {
        m_project.warnings.push_back(section.error(key, problem).value().message);
    }

    Result<std::string> destination(const Section &section, std::string_view key)
    {
        WEIR_ASSIGN(const EntitySettings *entity, declared(section, key));
        if (entity->kind == EntityKind::Subscription)
            return section.error(key, "nothing can be sent to a subscription; name its topic.");
        const std::string prefix = caseFolded(dialect::subscriptionPath(entity->path, ""));
        const auto next = m_paths.lower_bound(prefix);
        if (entity->kind == EntityKind::Topic
            && (next == m_paths.end() || !next->starts_with(prefix)))
            warn(section, key,
                 fmt::format("the project gives '{}' no subscription. Unless the bus has one, what "
                             "is sent there vanishes.",
                             entity->path));
        return entity->path;
    }

    Result<std::string> source(const Section &section)
    {
        WEIR_ASSIGN(const EntitySettings *entity, declared(section, "from"));
        if (entity->kind == EntityKind::Topic)
            return section.error("from",
                                 fmt::format("a topic cannot be read; name a subscription, as in "
                                             "\"{}/Subscriptions/NAME\".",
                                             entity->path));
        if (!entity->forwardTo.empty())
            return section.error("from",
                                 fmt::format("'{}' forwards its messages; read them from '{}'.",
                                             entity->path, entity->forwardTo));
        if (!m_sources.insert(entity->path).second)
            return section.error("from",
                                 fmt::format("another stage reads '{}' already, and each would "
                                             "get only some of its messages.",
                                             entity->path));
        return entity->path;
    }

    Result<> connectForwarding(EntitySettings &entity, const Section &section)
    {
        if (entity.kind == EntityKind::Subscription)
            m_flows.emplace(dialect::topLevelEntity(entity.path), entity.path);
        if (!entity.forwardDeadLettersTo.empty()) {
            constexpr std::string_view key = "forward_dead_letters_to";
            WEIR_ASSIGN(const EntitySettings *collector, declared(section, key));
            if (collector->kind != EntityKind::Queue || !collector->forwardTo.empty()
                || collector == &entity)
                return section.error(key,
                                     "it must name another queue, and one that does not forward.");
            entity.forwardDeadLettersTo = collector->path;
        }
        if (entity.forwardTo.empty())
            return {};
        WEIR_ASSIGN(entity.forwardTo, destination(section, "forward_to"));
        return connect(entity.path, entity.forwardTo, section, "forward_to");
    }

    Result<> connect(const std::string &from, const std::string &to, const Section &section,
                     std::string_view key)
    {
        std::set<std::string> reached;
        for (std::vector<std::string> open{to}; !open.empty();) {
            const std::string path = std::move(open.back());
            open.pop_back();
            if (!reached.insert(path).second)
                continue;
            for (auto [flow, end] = m_flows.equal_range(path); flow != end; ++flow)
                open.push_back(flow->second);
        }
        if (reached.contains(from))
            return section.error(
                key, fmt::format("messages would go round in a circle: '{}' leads back to '{}'.",
                                 to, from));
        m_flows.emplace(from, to);
        return {};
    }

    Result<std::string> stageName(const Section &section)
    {
        WEIR_ASSIGN(std::string name, section.required("name"));
        if (!matches(name, R"([A-Za-z0-9][\w.-]{0,63})"))
            return section.error(
                "name",
                "a stage's name has up to 64 letters, digits, dots, hyphens and underscores.");
        if (!m_stageNames.insert(caseFolded(name)).second)
            return section.error("name", fmt::format("there are two stages named '{}'.", name));
        return name;
    }

    Result<> addDedupeStage(const Section &section)
    {
        DedupeSettings stage;
        WEIR_ASSIGN(stage.name, stageName(section));
        WEIR_ASSIGN(stage.from, source(section));
        WEIR_ASSIGN(stage.to, destination(section, "to"));
        WEIR_TRY(connect(stage.from, stage.to, section, "to"));
        WEIR_TRY(readDedupeSettings(section, stage));
        m_project.consumed.insert(stage.from);
        m_project.deduped.insert(stage.from);
        m_project.dedupeStages.push_back(std::move(stage));
        return {};
    }

    Result<> addConsumer(const Section &section)
    {
        ConsumerSettings consumer;
        WEIR_ASSIGN(consumer.name, stageName(section));
        WEIR_ASSIGN(consumer.from, source(section));
        if (section.has("to")) {
            WEIR_ASSIGN(consumer.to, destination(section, "to"));
            WEIR_TRY(connect(consumer.from, consumer.to, section, "to"));
        }
        consumer.retry.maxAttempts = m_project.entity(consumer.from)->maxDeliveries;
        WEIR_TRY(
            section.read("concurrency", consumer.concurrency, 1, ConsumerSettings::maxConcurrency));
        WEIR_TRY(section.read("backoff_seconds", consumer.retry.firstBackoff, 0, 60));
        WEIR_TRY(section.read("timeout_seconds", consumer.timeout, 0.1, 86'400));
        WEIR_TRY(section.read("pause_after", consumer.pauseAfter, 0, 1000));
        WEIR_TRY(section.read("transactions", consumer.transactions));
        WEIR_ASSIGN(consumer.handler, readHandler(section, m_folder));
        for (const auto &header : consumer.handler.headers) {
            if (matches(header.first, "(?i).*(authorization|key|token|secret).*")
                && header.second.find("${") == std::string::npos)
                warn(section, "headers",
                     fmt::format("{} looks like a secret. Name an environment variable in its "
                                 "place: \"${{NAME}}\".",
                                 header.first));
        }
        m_project.consumed.insert(consumer.from);
        m_project.consumers.push_back(std::move(consumer));
        return {};
    }

    std::string m_folder;
    Project m_project;
    std::vector<Section> m_entitySections;
    std::set<std::string> m_paths;
    std::set<std::string> m_stageNames;
    std::set<std::string> m_sources;
    std::multimap<std::string, std::string> m_flows; ///< From an entity to where its messages go.
};

// A dotted key nests a table for each dot, and toml++ does not bound that depth.
Result<> checkLineLengths(std::string_view text, const std::string &source)
{
    constexpr std::size_t longest = 8192;
    std::int64_t line = 1;
    for (std::size_t start = 0; start < text.size(); ++line) {
        const std::size_t end = std::min(text.find('\n', start), text.size());
        if (end - start > longest)
            return files::errorAt(source, line,
                                  fmt::format("a line may have at most {} bytes.", longest));
        start = end + 1;
    }
    return {};
}

} // namespace

Result<Project> Project::parse(std::string_view toml, const std::string &source)
{
    WEIR_TRY(checkLineLengths(toml, source));
    try {
        const toml::table table = toml::parse(toml);
        WEIR_ASSIGN(const Section root, Section::of(table, source,
                                                    {"queues", "topics", "dedupe", "consumer",
                                                     "feed", "alerts", "credits_per_second"}));
        return Parser(QFileInfo(QString::fromStdString(source)).absolutePath().toStdString())
            .parse(root);
    } catch (const toml::parse_error &error) {
        const bool isEscape =
            error.description().find("escape sequence") != std::string::npos
            || error.description().find("unicode scalar sequence") != std::string::npos;
        return files::errorAt(
            source, error.source().begin.line,
            fmt::format("this is not valid TOML. {}.{}", error.description(),
                        isEscape ? " Put text with backslashes, such as a path, in single quotes."
                                 : ""));
    }
}

} // namespace weir::project
