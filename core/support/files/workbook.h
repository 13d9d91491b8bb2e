#pragma once

#include "core/support/files/byte_source.h"

#include <vector>

namespace weir::files {

/// The sheets that have data, hidden ones last. Empty for a file that is no workbook.
Result<std::vector<std::string>> sheetNames(const std::string &path);

/// Whether a zip with these entries is an office document, and not a packed file.
bool isOfficeDocument(const std::vector<std::string> &entries);
/// See `sheetText`. Without a name, it is the one visible sheet that has data.
Result<std::unique_ptr<ByteSource>> openSheet(const std::string &path,
                                              const std::vector<std::string> &entries,
                                              const std::string &name);

} // namespace weir::files
