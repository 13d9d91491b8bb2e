#pragma once

#include "core/support/result.h"

#include <stop_token>

class QTemporaryDir;

namespace weir::app {

/// A feed is read twice, which a pipe does not allow. Gives the copy's path.
Result<std::string> copyStandardInput(const QTemporaryDir &folder, const std::stop_token &stop);
/// Puts "standard input" in place of the copy's path.
void nameStandardInput(Error &error, const QTemporaryDir &folder);

} // namespace weir::app
