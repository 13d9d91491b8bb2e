#pragma once

#include <string>
#include <vector>

namespace weir::files {

/// How to read a file as records. What is empty is found from the file.
struct RecordOptions
{
    /// Names, found in any letter case with an exact match first, or JSON pointers.
    std::vector<std::string> keyFields;
    std::string encoding;
    std::string separator;
    std::string records; ///< A JSON pointer to the array of records.
    std::string sheet;

    bool operator==(const RecordOptions &) const = default;
};

} // namespace weir::files
