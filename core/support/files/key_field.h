#pragma once

#include <optional>
#include <string>
#include <vector>

namespace weir::files {

/// Which of the names is the key: the exact one, or else the first in another letter case.
std::optional<std::size_t> findKeyField(const std::vector<std::string> &names,
                                        const std::string &keyField);

/// "'id', 'name' and 3 more", for an error message.
std::string listOfNames(const std::vector<std::string> &names);

} // namespace weir::files
