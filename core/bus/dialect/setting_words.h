#pragma once

#include <string>
#include <utility>

namespace weir::dialect {

/// A key of the project file and its value, for people: "Messages expire" and "never". What it does
/// not know comes back as it is.
std::pair<std::string, std::string> settingInWords(const std::string &key,
                                                   const std::string &value);

} // namespace weir::dialect
