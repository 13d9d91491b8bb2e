#pragma once

#include "core/engine/dedupe/key.h"
#include "core/engine/dedupe/verdict.h"

namespace weir::dedupe {

struct KeyRecord
{
    Key key;
    Timestamp lastSeen; ///< When its newest message reached the bus.
    std::int64_t sequence = 0;
    bool confirmed = false;
    std::int64_t bodyRow = 0;
    Digest content;

    static KeyRecord of(Key key, const KeyState &state)
    {
        return {std::move(key),          fromUnixMs(state.position.enqueuedMs),
                state.position.sequence, state.confirmed,
                state.bodyRow,           state.content};
    }

    dialect::Position position() const { return {toUnixMs(lastSeen), sequence}; }
    /// Its last body is still kept.
    bool isDeleted() const { return content == deletedContent(); }
    /// False for a key from another stage or a seeding table, until its first message here.
    bool wasSeen() const { return lastSeen != Timestamp(); }
};

/// The last content that a key was forwarded with, and the one before it.
struct KeptContent
{
    Timestamp changed;
    std::string body;
    std::optional<std::string> previous;
};

/// All that a store has about one key.
struct StoredKey
{
    KeyRecord record;
    std::optional<KeptContent> content;

    /// Whether it says more than a store that has this state. One without a position is for a key
    /// that no message has reached yet.
    bool supersedes(const KeyState &state) const
    {
        return state.position < record.position() || state.position == dialect::Position();
    }

    /// Without a position there is no telling which of two contents the backend got last.
    bool castsDoubtOn(const KeyState &state) const
    {
        return record.position() == dialect::Position() && state.confirmed
               && state.content != record.content;
    }
};

} // namespace weir::dedupe
