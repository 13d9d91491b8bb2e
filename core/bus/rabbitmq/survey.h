#pragma once

#include "core/message/value.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace weir::rabbitmq {

/// Where a queue's dead letters end.
struct DeadLetterRoute
{
    enum class Kind {
        Unknown,
        Dropped,
        Retried, ///< In a live queue, as in a retry loop.
        Own,     ///< In a queue that no other leads to.
        Shared,
    };

    Kind kind = Kind::Unknown;
    std::string queue;

    /// For people.
    std::string text() const;
};

/// The queues, exchanges and bindings of a virtual host.
struct Survey
{
    struct Queue
    {
        std::string type;
        std::int64_t ready = 0; ///< Some seconds old.
        std::int64_t consumers = 0;
        Properties arguments;
        std::string policyName;
        std::map<std::string, std::string> policy;
        std::vector<std::pair<std::string, std::string>> bindings; ///< Exchange and key.
        DeadLetterRoute deadLetters;
        bool showsPolicy = false; ///< A new queue does not, for some seconds.
        bool isAutoDelete = true; ///< Unless the API has said otherwise.

        /// By its name in a policy. An argument wins.
        std::optional<std::string> setting(const std::string &name) const;
        /// Of a number that an argument and a policy may both set. A negative one sets nothing.
        std::optional<std::int64_t> lowerOfBoth(const std::string &name) const;
        /// Of a quorum queue: how often a message may come back. Empty if there is no limit.
        std::optional<std::int64_t> deliveryLimit(std::optional<std::int64_t> byDefault) const;
        /// Whether its dead letters live on in the target, as in a retry loop.
        bool retriesThrough(const Queue &target) const;
    };
    struct Target
    {
        std::string name;
        bool isQueue = true;
    };
    struct Exchange
    {
        std::string type;
        std::multimap<std::string, Target> bindings; ///< By key.
    };

    std::map<std::string, Queue> queues;
    std::map<std::string, Exchange> exchanges;

    /// Gives each queue its route.
    void followDeadLetters();
};

} // namespace weir::rabbitmq
