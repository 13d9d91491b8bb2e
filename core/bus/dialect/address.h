#pragma once

#include <string>
#include <string_view>

namespace weir::dialect {

enum class EntityKind { Queue, Topic, Subscription };
enum class SubQueue { Main, DeadLetters, TransferDeadLetters };

/// A link address taken apart. Its fixed segments may come in any letter case.
struct Address
{
    std::string entity; ///< "orders" or "events/Subscriptions/audit"
    SubQueue subQueue = SubQueue::Main;
    bool isManagement = false;

    /// Takes a path, with or without a leading slash, or a whole URL.
    static Address parse(std::string_view text);
    /// The path of its queue.
    std::string text() const;
    bool operator==(const Address &) const = default;
};

/// The path of a URL or an address, without slashes at its ends.
std::string pathOf(std::string_view addressOrUrl);
std::string subscriptionPath(std::string_view topic, std::string_view subscription);
/// The topic of a subscription; any other entity is its own.
std::string topLevelEntity(std::string_view entity);
std::string deadLetterAddress(std::string_view entity);
std::string managementAddress(std::string_view address);

} // namespace weir::dialect
