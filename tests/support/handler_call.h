#pragma once

#include "core/handlers/catalog.h"
#include "tests/support/scratch.h"

namespace weir::testing {

/// Of a consumer with these settings, whose project is in the folder.
Result<std::unique_ptr<handlers::Handler>> handlerOf(const std::string &settings,
                                                     const Scratch &folder);
/// What one call comes to, as text: its outputs, or its failure.
std::string outcomeOf(const std::string &settings, const Message &message,
                      const Scratch &folder = {});

} // namespace weir::testing
