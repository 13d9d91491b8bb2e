#pragma once

#include "core/support/files/row_parser.h"
#include "core/support/files/text_reader.h"

namespace weir::files {

/// How many lines may stand above a table's header.
constexpr std::int64_t maxTitleLines = 50;

struct TableLayout
{
    char delimiter = ',';
    std::int64_t headerLine = 1;
    Row names; ///< Trimmed.
};

/// Finds the header by the key's column, and with it the delimiter. With an empty `keyField` it
/// takes the widest row near the top.
Result<TableLayout> findTableLayout(TextReader &reader, const std::string &keyField);

} // namespace weir::files
