#pragma once

#include "core/files/records.h"
#include "core/files/text_reader.h"

namespace weir::files {

/// Reads an array of objects, or objects one after another.
Result<> readJsonRecords(TextReader &reader, const std::string &keyField,
                         const RecordVisitor &visit);

/// The fields of the first record.
Result<std::vector<std::string>> readJsonFieldNames(TextReader &reader);

} // namespace weir::files
