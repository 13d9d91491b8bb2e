#pragma once

#include "core/support/storage/database.h"

namespace weir::readmodel {

Result<std::unique_ptr<storage::Database>> openModelFile(const std::string &path,
                                                         storage::Database::Check check);

/// Scripts without spaces get an invisible break around each character, so that any run of them
/// can be found.
std::string withWordBreaks(std::string_view text);
std::string withoutWordBreaks(std::string_view text);

} // namespace weir::readmodel
