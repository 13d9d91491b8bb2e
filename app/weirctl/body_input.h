#pragma once

#include "core/support/result.h"

namespace weir::app {

/// All of a file or a pipe, or with an empty path of standard input. Fails if no bus would take it.
Result<std::string> readBody(const std::string &path);

} // namespace weir::app
