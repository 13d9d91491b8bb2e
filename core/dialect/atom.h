#pragma once

#include "core/base/result.h"
#include "core/dialect/address.h"

#include <chrono>
#include <vector>

namespace weir::dialect {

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

    bool operator==(const EntitySettings &) const = default;
};

struct EntityCounts
{
    std::int64_t active = 0; ///< Locked messages included.
    std::int64_t deadLetters = 0;
    std::int64_t transferDeadLetters = 0;
    std::int64_t scheduled = 0;
    std::int64_t bytes = 0;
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
};

// The documents of the Atom management API. `baseUrl` has no slash at its end.
std::string writeAtomFeed(const std::vector<EntityStatus> &entities, const std::string &baseUrl);
std::string writeAtomEntry(const EntityStatus &entity, const std::string &baseUrl);
std::string writeAtomError(int status, const std::string &detail);

std::string writeAtomRules(const std::vector<Rule> &rules);
Result<std::vector<Rule>> readAtomRules(const std::string &xml);
/// Each path is the entry's title: a subscription's bare name.
Result<std::vector<EntityStatus>> readAtomFeed(const std::string &xml);
std::string readAtomError(const std::string &xml);

} // namespace weir::dialect
