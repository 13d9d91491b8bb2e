#include "core/project/entity_settings.h"

#include "core/bus/dialect/names.h"
#include "core/bus/dialect/replay_rule.h"
#include "core/message/filter/filter.h"
#include "core/project/project.h"
#include "core/support/text.h"

#include <climits>

namespace weir::project {

using dialect::EntityKind;
using dialect::EntitySettings;

Result<> checkTableName(const std::string &name)
{
    if (!matches(name, "(?i)(?!tables$)[a-z][a-z0-9]{2,62}"))
        return fail(ErrorKind::BadInput,
                    "A table's name has 3 to 63 letters and digits, and starts with a letter.");
    return {};
}

Result<> checkName(const std::string &name, EntityKind kind)
{
    const bool isSubscription = kind == EntityKind::Subscription;
    const std::size_t longest =
        isSubscription ? dialect::limit::subscriptionNameLength : dialect::limit::pathLength;
    const char *pattern = isSubscription
                              ? R"([A-Za-z0-9]([\w.-]*[A-Za-z0-9])?)"
                              : R"((?!.*(?i:/subscriptions/|//))[A-Za-z0-9]([\w./-]*[A-Za-z0-9])?)";
    if (name.size() > longest || !matches(name, pattern))
        return fail(ErrorKind::BadInput,
                    "'{}' is not a name that Service Bus takes. Use up to {} "
                    "letters, digits, dots, hyphens and underscores.",
                    oneLine(name, 60), longest);
    return {};
}

Result<EntitySettings> readEntity(const Section &section, EntityKind kind, const std::string &path)
{
    constexpr int week = 7 * 24 * 3600;
    EntitySettings entity{kind, path};
    int lockSeconds = int(entity.lockDuration.count());
    int windowSeconds = 0;
    WEIR_TRY(section.read("max_deliveries", entity.maxDeliveries, 1, INT_MAX));
    WEIR_TRY(section.read("lock_seconds", lockSeconds, 1, 300));
    WEIR_TRY(section.read("duplicate_window_seconds", windowSeconds, 0, week));
    WEIR_TRY(section.read("sessions", entity.requiresSession));
    WEIR_TRY(section.read("forward_to", entity.forwardTo));
    WEIR_TRY(section.read("filter", entity.filter));
    WEIR_TRY(section.read("forward_dead_letters_to", entity.forwardDeadLettersTo));
    WEIR_TRY(section.read("max_message_kilobytes", entity.maxMessageKilobytes, 256, 100 << 10));
    entity.lockDuration = std::chrono::seconds(lockSeconds);
    entity.duplicateWindow = std::chrono::seconds(windowSeconds);
    int lifetimeSeconds = 0;
    WEIR_TRY(section.read("time_to_live_seconds", lifetimeSeconds, 0, INT_MAX));
    WEIR_TRY(section.read("dead_letter_expired", entity.deadLettersExpired));
    WEIR_TRY(section.read("partitioned", entity.isPartitioned));
    entity.timeToLive = std::chrono::seconds(lifetimeSeconds);

    if (windowSeconds > 0 && windowSeconds < 20)
        return section.error("duplicate_window_seconds",
                             "the window must be 0 (off) or at least 20 seconds.");
    if (entity.requiresSession && !entity.forwardTo.empty())
        return section.error("forward_to", "an entity with sessions cannot forward.");
    const std::size_t ruleLength = dialect::withReplayRule(entity.filter, path).size();
    if (!entity.filter.empty() && ruleLength > dialect::limit::filterLength)
        return section.error("filter",
                             fmt::format("with the part that lets a replay address it, the filter "
                                         "has {} characters, and the bus takes at most {}.",
                                         ruleLength, dialect::limit::filterLength));
    if (const auto parsed = filter::Filter::parse(entity.filter); !parsed && !entity.filter.empty())
        return section.error("filter", "the filter is not valid. " + parsed.error().message);
    return entity;
}

} // namespace weir::project
