#pragma once

#include "core/support/result.h"

namespace weir::storage {

/// Creates the folder that is to hold the file, readable by its owner alone.
Result<> makeFolderFor(const std::string &filePath);

/// Replaces the file as a whole, readable by its owner alone.
Result<> writePrivately(const std::string &path, std::string_view bytes);

/// Makes a percent-encoded name one that every system takes, and tells from every other.
std::string legalFileName(const std::string &name);
/// Of that name in the folder.
std::string legalPath(const std::string &folder, const std::string &name);

/// "USER@HOST": whose data folder this is.
std::string operatorName();

} // namespace weir::storage
