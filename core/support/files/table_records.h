#pragma once

#include "core/support/files/records.h"
#include "core/support/files/text_reader.h"

namespace weir::files {

/// Reads rows separated by commas, semicolons or tabs. Every value stays text.
Result<> readTableRecords(TextReader &reader, const std::string &keyField,
                          const RecordVisitor &visit);
Result<std::vector<std::string>> readTableFieldNames(TextReader &reader);

} // namespace weir::files
