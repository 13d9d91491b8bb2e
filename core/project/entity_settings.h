#pragma once

#include "core/bus/dialect/entity.h"
#include "core/project/section.h"

namespace weir::project {

/// Reads the keys of a queue, a topic or a subscription.
Result<dialect::EntitySettings> readEntity(const Section &section, dialect::EntityKind kind,
                                           const std::string &path);

} // namespace weir::project
