#pragma once

#include "core/message/message.h"

namespace weir::dedupe {

struct Key
{
    std::string process;
    std::string id;

    bool operator==(const Key &) const = default;
};

struct KeyHash
{
    std::size_t operator()(const Key &key) const
    {
        const std::hash<std::string> hash;
        return hash(key.process) * 31 + hash(key.id);
    }
};

/// Why a message belongs among the dead letters.
struct Rejection
{
    std::string reason;
    std::string description;
};

/// Text, an integer or a UUID will do for each part; an integer equals its decimal text.
tl::expected<Key, Rejection> keyOf(const Message &message);

/// Gives a message the properties of a key where it lacks them: this process, and the key that
/// these fields of its body make. Either may be empty.
tl::expected<void, Rejection> supplyKey(Message &message, const std::string &process,
                                        const std::vector<std::string> &keyFields);

} // namespace weir::dedupe
