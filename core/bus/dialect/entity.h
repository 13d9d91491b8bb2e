#pragma once

#include "core/bus/dialect/address.h"
#include "core/message/value.h"

#include <array>
#include <chrono>
#include <climits>
#include <optional>
#include <vector>

namespace weir::dialect {

// The numbers are stored.
enum class Availability { Active = 0, Disabled = 1, SendDisabled = 2, ReceiveDisabled = 3 };
/// As the bus spells them.
inline constexpr std::array availabilityNames = {"Active", "Disabled", "SendDisabled",
                                                 "ReceiveDisabled"};
std::string nameOf(Availability availability);

constexpr int unlimitedDeliveries = INT_MAX;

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
    bool knowsDeadLetters = true; ///< False if the bus does not show where they go.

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

} // namespace weir::dialect
