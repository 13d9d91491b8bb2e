#pragma once

#include <string>
#include <vector>

namespace weir::app {

/// " Did you mean 'status'?", or nothing if no name is near what was typed, or one is the same.
std::string didYouMean(const std::string &typed, const std::vector<std::string> &names);

} // namespace weir::app
