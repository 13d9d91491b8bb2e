#pragma once

#include "core/bus/dialect/entity.h"
#include "core/support/time.h"

#include <map>

namespace weir::workspace {
class Workspace;
}

namespace weir::engine {

/// How long the first message of an entity had waited, when it was last looked at.
struct OldestMessage
{
    Timestamp lookedAt;
    std::optional<Milliseconds> age; ///< Empty if the look did not tell.

    bool operator==(const OldestMessage &) const = default;
};

/// By the entity's path.
using OldestMessages = std::map<std::string, OldestMessage>;

/// Forgets the entities that are empty now, and peeks into a few of the others: first the deepest
/// of those not seen yet, then those seen longest ago. On a bus without a safe peek it looks at
/// nothing. It blocks, and pays from the budget.
OldestMessages lookAtOldest(const workspace::Workspace &workspace,
                            const std::vector<dialect::EntityStatus> &entities,
                            const OldestMessages &known, const std::stop_token &stop);

} // namespace weir::engine
