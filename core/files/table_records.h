#pragma once

#include "core/files/records.h"
#include "core/files/text_reader.h"

namespace weir::files {

/// Reads rows separated by commas, semicolons or tabs. Every value stays text.
Result<> readTableRecords(TextReader &reader, const std::string &keyField,
                          const RecordVisitor &visit);

} // namespace weir::files
