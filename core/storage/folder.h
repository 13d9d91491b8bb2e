#pragma once

#include "core/base/result.h"

namespace weir::storage {

/// Creates the folder that is to hold the file, readable by its owner alone.
Result<> makeFolderFor(const std::string &filePath);

} // namespace weir::storage
