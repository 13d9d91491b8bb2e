#pragma once

#include "core/handlers/catalog.h"
#include "core/project/section.h"

namespace weir::project {

/// Reads a consumer's `handler` and the keys that belong to it. Files are found from `folder`.
Result<handlers::Settings> readHandler(const Section &consumer, const std::string &folder);

} // namespace weir::project
