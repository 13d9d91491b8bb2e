#pragma once

#include "core/bus/dialect/entity.h"

#include <map>
#include <set>

namespace weir::dialect {

/// What a project wants of a bus. Every path is spelt as its entity was declared.
struct Layout
{
    std::vector<EntitySettings> entities;
    std::set<std::string> addressable; ///< The subscriptions that a replay can address alone.
    std::map<std::string, std::string> addresses; ///< Those that the project gives as written.
    std::set<std::string> consumed;               ///< The inputs of all stages.
    std::set<std::string> deduped;                ///< Those of dedupe stages.

    /// Ignores case, as the bus does.
    const EntitySettings *entity(std::string_view path) const;
    /// The entities with whole rules in place of the filters.
    std::vector<EntitySettings> topology() const;
    /// With its entity spelt as it was declared.
    Address spelt(const std::string &address) const;
    /// One for the message, and one for each subscription whose filter it meets.
    int creditsPerSend(const std::string &path) const;
};

} // namespace weir::dialect
