#pragma once

#include "core/support/files/json_wrapper.h"
#include "core/support/files/records.h"
#include "core/support/files/text_reader.h"
#include "core/support/json/node.h"

namespace weir::files {

using ObjectVisitor =
    std::function<Result<>(std::int64_t line, std::string_view text, const json::Node &)>;

/// Reads an array of objects, or objects one after another, of up to `maxBytes` each. An escape
/// counts as one byte.
Result<> readJsonObjects(TextReader &reader, std::size_t maxBytes, const ObjectVisitor &visit);
Result<> readJsonRecords(TextReader &reader, const RecordsPlace &place,
                         const std::vector<std::string> &keyFields, std::size_t maxBytes,
                         const RecordVisitor &visit);

/// The fields of the first record.
Result<std::vector<std::string>> readJsonFieldNames(TextReader &reader, const RecordsPlace &place,
                                                    std::size_t maxBytes);

} // namespace weir::files
