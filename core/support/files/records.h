#pragma once

#include "core/support/files/record_options.h"
#include "core/support/result.h"

#include <cstdint>
#include <functional>
#include <vector>

namespace weir::files {

/// One row of a table, or one object of a JSON file.
struct Record
{
    std::int64_t line = 0;
    std::int64_t bytesRead = 0; ///< Of the file so far, roughly.
    std::string key;
    std::string body; ///< A JSON object without white space.
    /// For people, once each: what was skipped or guessed since the record before, or after the
    /// last.
    std::vector<std::string> notes;
    /// A note whose guess may be wrong, and what to do about it. Where a wrong guess could delete
    /// keys, or nobody reads the notes, the file is to be refused.
    std::string doubt;
    /// 0 in JSON. The rows below one header have the same fields, in one order and all as text.
    std::int64_t headerLine = 0;
};

using RecordVisitor = std::function<Result<>(Record &)>;

/// Streams a CSV, JSON or JSON Lines file, until its end or the first error. In the file, a
/// record may take up four times `largestBody`, or 4 MiB if that is more. Without key fields,
/// as for a survey, every key is empty.
Result<> readRecords(const std::string &path, const RecordOptions &options,
                     const RecordVisitor &visit, std::size_t largestBody = 1 << 20);

/// The columns of a table, or the fields of a JSON file's first record, to choose a key from.
/// Nested fields follow as pointers. `options.keyFields` may be empty.
Result<std::vector<std::string>> readFieldNames(const std::string &path,
                                                const RecordOptions &options);

} // namespace weir::files
