#pragma once

#include "core/support/files/records.h"
#include "core/support/files/text_reader.h"

namespace weir::files {

/// Reads a table whose rows take up to `maxBytes` each. Every value stays text.
Result<> readTableRecords(TextReader &reader, const RecordOptions &options, std::size_t maxBytes,
                          const RecordVisitor &visit);
Result<std::vector<std::string>> readTableFieldNames(TextReader &reader,
                                                     const RecordOptions &options);

} // namespace weir::files
