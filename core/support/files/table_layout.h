#pragma once

#include "core/support/files/record_options.h"
#include "core/support/files/row_parser.h"
#include "core/support/files/text_reader.h"

namespace weir::files {

/// What a first column without a name is called, where pandas and R write their row labels.
constexpr std::string_view labelColumn = "column1";

struct TableLayout
{
    std::string separator;
    std::int64_t headerLine = 1;
    Row names;               ///< Trimmed.
    std::vector<Row> titles; ///< The filled rows above the header, trimmed.
    bool isDoubtful = false; ///< It may as well be a record, below the real header.
};

/// Finds the header by the key's columns, and with it the separator. Without key fields, it goes by
/// the shape of the rows. Only looks ahead in the reader.
Result<TableLayout> findTableLayout(TextReader &reader, const RecordOptions &options);

/// The column that a key field names, plainly or as a pointer of one step.
std::optional<std::size_t> findColumn(const Row &names, const std::string &keyField);

bool isBlank(const std::string &cell);
/// Blank, or what stands for no value, such as `NULL`.
bool isFiller(const std::string &cell);
bool hasDigit(std::string_view cell);
bool hasAmount(const Row &row);
std::size_t filledCells(const Row &row);
/// The number of cells without the empty ones that spreadsheets leave at the end.
std::size_t usedWidth(const Row &row);
constexpr std::size_t longestAmount = 40;
/// The value of a cell such as `12`, `1.234,5` or `$1,200`. Only for telling kinds of rows apart.
std::optional<double> amountIn(std::string_view cell);

} // namespace weir::files
