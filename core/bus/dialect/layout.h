#pragma once

#include "core/bus/capabilities.h"

#include <map>
#include <set>
#include <string>

namespace weir::dialect {

/// Where a project's entities are on a broker that has other addresses than Service Bus.
struct Layout
{
    std::map<std::string, std::string>
        spellings; ///< Of each declared path, by its case-folded form.
    std::set<std::string> topics;
    std::map<std::string, std::string> addresses; ///< Those that the project gives as written.

    /// The address of a link to an entity or to its dead letters.
    std::string nodeOf(BusKind kind, const std::string &address) const;
    /// One for the message, and one for each subscription whose filter it meets.
    int creditsPerSend(const std::string &entity) const;
};

} // namespace weir::dialect
