#pragma once

#include "core/engine/dedupe/key.h"

// Weir's own messages in a stage's input. None has a primary key, so nothing takes one for content.
namespace weir::dedupe {

/// Tells the stage that the backend may lack the content that it last forwarded for these keys.
Message withdrawalOf(const std::string &process, const std::vector<std::string> &ids);
/// Empty for any other message.
std::optional<std::vector<Key>> withdrawnKeysIn(const Message &message);

/// A person's word on deletions that wait.
struct Decision
{
    std::string process;
    std::string snapshot; ///< Its id.
    bool approves = false;
    std::string by;

    Message toMessage() const;
    static std::optional<Decision> in(const Message &message);
};

/// Says that a whole snapshot lacks a key. The stage sends it to itself, so that the deletion takes
/// its turn among the key's messages, at whichever engine has those.
struct Absence
{
    Key key;
    std::string snapshot; ///< Its id.
    std::string envelope; ///< Of the key's last change.

    /// Its id is the same each time.
    Message toMessage() const;
    static std::optional<Absence> in(const Message &message);
};

/// The token of the engine that has judged the input last.
struct Baton
{
    std::string token;
    std::string holder; ///< For people.

    Message toMessage() const;
    static std::optional<Baton> in(const Message &message);
};

} // namespace weir::dedupe
