#pragma once

#include "core/bus/catalog.h"
#include "core/project/project.h"

#include <set>

namespace weir::engine {

/// The project's entities to which Service Bus passes a stage's outputs from its destination. A
/// sender hears nothing if one is disabled: a subscription then misses them for good, and what is
/// forwarded to it becomes dead letters. Owned by the stage's thread. Each call blocks.
class OnwardEntities
{
public:
    OnwardEntities(std::unique_ptr<bus::Catalog> catalog, const project::Project &project,
                   const std::string &destination);

    /// Fails if one is known to be disabled. Knowing takes the Manage right.
    Result<> look();

private:
    std::set<std::string> m_paths;
    std::unique_ptr<bus::Catalog> m_catalog;
    SteadyClock::time_point m_unreadableUntil;
};

} // namespace weir::engine
