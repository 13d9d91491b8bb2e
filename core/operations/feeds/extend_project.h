#pragma once

#include "core/operations/feeds/pipeline.h"

namespace weir::feeds {

/// Appends the pipeline's text to a project file, which stays as it is unless the result is valid.
/// It makes the folder to watch.
Result<> extendProject(const Pipeline &pipeline, const std::string &path);

} // namespace weir::feeds
