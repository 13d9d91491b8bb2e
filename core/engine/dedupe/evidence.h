#pragma once

#include "core/bus/dialect/broker_fields.h"
#include "core/engine/dedupe/sequence_set.h"
#include "core/support/json/node.h"

namespace weir::dedupe {

/// What a stage keeps beside its keys, to show that nobody else has judged its input.
struct Evidence
{
    /// The sequence numbers that it has judged, or that nobody can have.
    SequenceSet accountedFor;
    std::int64_t latestEnqueuedMs = 0; ///< Of those.
    std::int64_t renumberedMs = 0;     ///< When the input last began to count again.
    /// On a bus without sequence numbers: the last tokens that it has put there, the oldest first.
    std::vector<std::string> batons;

    /// Accounts for a message and all before it. Keys that came without evidence show that much.
    void cover(const dialect::Position &position);
    /// Adds the sequence numbers of another engine with the same keys.
    void merge(const Evidence &other);

    /// Whether this state has seen all that the other has.
    bool includes(const Evidence &other) const;

    json::Node toJson() const;
    static Evidence fromJson(const json::Node &object);
};

} // namespace weir::dedupe
