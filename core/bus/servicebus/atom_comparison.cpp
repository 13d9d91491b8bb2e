// How the entities of a namespace compare with a project's.

#include "core/bus/dialect/names.h"
#include "core/bus/servicebus/atom_catalog.h"
#include "core/support/text.h"

namespace weir::servicebus {
namespace {

bus::Catalog::Settings settingsOf(const dialect::EntitySettings &entity)
{
    const auto path = [](const std::string &text) {
        return text.empty() ? "none" : caseFolded(text);
    };
    const auto flag = [](bool isSet) { return isSet ? "true" : "false"; };
    bus::Catalog::Settings settings;
    if (entity.kind != EntityKind::Topic)
        settings = {{"max_deliveries", std::to_string(entity.maxDeliveries)},
                    {"lock_seconds", std::to_string(entity.lockDuration.count())},
                    {"sessions", flag(entity.requiresSession)},
                    {"time_to_live_seconds", std::to_string(entity.timeToLive.count())},
                    {"dead_letter_expired", flag(entity.deadLettersExpired)},
                    {"forward_to", path(entity.forwardTo)},
                    {"forward_dead_letters_to", path(entity.forwardDeadLettersTo)}};
    if (entity.kind != EntityKind::Subscription) {
        settings["duplicate_window_seconds"] = std::to_string(entity.duplicateWindow.count());
        settings["max_message_kilobytes"] = std::to_string(entity.maxMessageKilobytes);
        settings["partitioned"] = flag(entity.isPartitioned);
    }
    return settings;
}

} // namespace

Result<std::vector<EntitySettings>> AtomCatalog::wanted(std::vector<std::string> &notes)
{
    std::vector<EntitySettings> all = m_access.options.layout->topology();
    if (m_access.tier() != "Basic")
        return all;
    for (EntitySettings &entity : all) {
        const char *need = entity.kind != dialect::EntityKind::Queue ? "topics"
                           : entity.requiresSession                  ? "sessions"
                           : !entity.forwardTo.empty() || !entity.forwardDeadLettersTo.empty()
                               ? "forwarding"
                           : entity.duplicateWindow.count() > 0 ? "duplicate detection"
                                                                : nullptr;
        if (need)
            return fail(ErrorKind::Refused,
                        "{} needs {}, which the Basic tier lacks. Use plain queues, or the "
                        "Standard tier.",
                        entity.path, need);
        constexpr auto longest = dialect::limit::basicTimeToLive;
        if (entity.timeToLive > longest)
            notes.push_back(
                fmt::format("{} keeps a message for {} days, the most on the Basic tier.",
                            entity.path, longest.count()));
        if (entity.timeToLive.count() == 0 || entity.timeToLive > longest)
            entity.timeToLive = longest;
    }
    return all;
}

Result<AtomCatalog::Comparison> AtomCatalog::compare(const EntitySettings &onBus,
                                                     const EntitySettings &wanted)
{
    // A tier's own bounds, where the project asks for no more, are no difference.
    EntitySettings actual = onBus;
    actual.maxMessageKilobytes = std::min(onBus.maxMessageKilobytes, wanted.maxMessageKilobytes);
    Comparison both{settingsOf(actual), settingsOf(wanted)};
    if (onBus.availability != dialect::Availability::Active) {
        both.onBus["status"] = nameOf(onBus.availability);
        both.wanted["status"] = nameOf(dialect::Availability::Active);
    }
    if (wanted.kind != dialect::EntityKind::Subscription)
        return both;
    WEIR_ASSIGN(const std::vector<dialect::Rule> present, rules(onBus.path));
    std::vector<std::string> filters;
    filters.reserve(present.size());
    for (const dialect::Rule &rule : present)
        filters.push_back(rule.filter);
    both.onBus["filter"] =
        present.empty() ? "no rule, so it gets nothing" : joined(filters, " OR ");
    both.wanted["filter"] = wanted.filter.empty() ? "1=1" : wanted.filter;
    return both;
}

Result<AtomCatalog::Facts> AtomCatalog::factsOf(const EntitySettings &onBus)
{
    Facts facts{{"status", nameOf(onBus.availability)}};
    std::ranges::copy(settingsOf(onBus), std::back_inserter(facts));
    return facts;
}

} // namespace weir::servicebus
