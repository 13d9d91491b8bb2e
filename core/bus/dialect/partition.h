#pragma once

#include "core/message/message.h"

namespace weir::dialect {

/// Where a received message lies in a partitioned entity. One transaction may hold only messages
/// that are equal in this.
struct Partition
{
    std::int64_t id = 0;
    std::string key; ///< Empty if the sender gave none; no send can then join its transaction.

    /// Empty if the entity is not partitioned.
    static std::optional<Partition> of(const Message &received);
    /// Lets an output pass through this partition.
    void sendThrough(Message &output) const;

    auto operator<=>(const Partition &) const = default;
};

std::int64_t partitionIdOf(std::int64_t sequence);
/// The number below that of every message in the partition.
std::int64_t startOfPartition(std::int64_t id);
/// A session id counts as one.
std::string partitionKeyOf(const Message &message);

/// Many keys to a bucket keep transactions large, and each key's messages in order.
constexpr int usualBuckets = 64;
/// The same for all messages of one process and primary key; empty for a message without them.
/// With 0 buckets each key has one of its own.
std::string bucketOf(const Message &message, int buckets = usualBuckets);
int bucketNumber(const std::string &process, const std::string &key, int buckets);

} // namespace weir::dialect
