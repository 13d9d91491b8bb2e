#pragma once

#include "core/bus/dialect/address.h"
#include "core/support/result.h"

#include "core/message/value.h"
#include <chrono>
#include <optional>
#include <vector>

namespace weir::dialect {

// The numbers are stored.
enum class Availability { Active = 0, Disabled = 1, SendDisabled = 2, ReceiveDisabled = 3 };
/// As the bus spells it.
std::string nameOf(Availability availability);

/// A queue, topic or subscription, and how it behaves.
struct EntitySettings
{
    EntityKind kind = EntityKind::Queue;
    std::string path;
    int maxDeliveries = 10;
    std::chrono::seconds lockDuration{60};
    std::chrono::seconds duplicateWindow{0}; ///< Zero turns detection by message id off.
    bool requiresSession = false;
    std::string forwardTo;
    std::string filter; ///< Of a subscription; empty takes every message.
    std::string forwardDeadLettersTo;
    int maxMessageKilobytes = 256;
    std::chrono::seconds timeToLive{0}; ///< Zero is never.
    bool deadLettersExpired = false;
    bool isPartitioned = false;
    Availability availability = Availability::Active;

    bool takesMessages() const
    {
        return availability == Availability::Active
               || availability == Availability::ReceiveDisabled;
    }
    bool givesMessages() const
    {
        return availability == Availability::Active || availability == Availability::SendDisabled;
    }

    bool operator==(const EntitySettings &) const = default;
};

struct EntityCounts
{
    std::int64_t active = 0; ///< Locked messages included.
    std::int64_t deadLetters = 0;
    std::int64_t transferDeadLetters = 0;
    std::int64_t scheduled = 0;
    std::int64_t bytes = 0;

    bool operator==(const EntityCounts &) const = default;
};

struct EntityStatus
{
    EntitySettings settings;
    EntityCounts counts;
    bool isDisabled = false; ///< For senders.
};

/// One rule of a subscription.
struct Rule
{
    std::string name;
    std::string filter; ///< In SQL, whatever its kind on the bus.
    std::string action; ///< In SQL; may be empty.
    /// Of a correlation filter. The names of the message's fields start with "sys.".
    std::optional<Properties> correlation;

    static Rule correlating(std::string name, Properties equalities);
};

// The documents of the Atom management API. `baseUrl` has no slash at its end.
std::string writeAtomFeed(const std::vector<EntityStatus> &entities, const std::string &baseUrl,
                          const std::string &nextPage = {});
std::string writeAtomEntry(const EntityStatus &entity, const std::string &baseUrl);
std::string writeAtomError(int status, const std::string &detail);

std::string writeAtomRules(const std::vector<Rule> &rules, const std::string &subscriptionUrl = {});
std::string writeAtomRule(const Rule &rule, const std::string &subscriptionUrl = {});
std::string writeAtomTier(const std::string &tier);
/// "Basic", "Standard" or "Premium"; empty if it does not say.
std::string readAtomTier(const std::string &xml);
bool hasNextPage(const std::string &xml);
Result<std::vector<Rule>> readAtomRules(const std::string &xml);
/// Each path is the entry's title: a subscription's bare name.
Result<std::vector<EntityStatus>> readAtomFeed(const std::string &xml);
std::string readAtomError(const std::string &xml);

} // namespace weir::dialect
