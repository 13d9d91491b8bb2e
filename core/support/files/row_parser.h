#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct csv_parser;

namespace weir::files {

using Row = std::vector<std::string>;

/// Splits a line at every separator, whatever its quotes.
Row splitAt(std::string_view line, std::string_view separator);

/// Overwrites `cells` with what a `RowParser` makes of the line, several times as fast. False if
/// the line leaves a quote open, or has text after a closing one.
bool splitWholeRow(std::string_view line, std::string_view separator, Row &cells);

/// Splits delimited text into rows of cells, as RFC 4180 has it, and keeps every space.
class RowParser
{
public:
    explicit RowParser(std::string separator);
    ~RowParser();

    /// `text` may hold a line feed only at its end. False if text follows a closing quote.
    bool add(std::string_view text);
    /// The row that the last line feed ended, unless that was inside quotes.
    std::optional<Row> takeRow();

private:
    std::string m_separator;
    std::unique_ptr<csv_parser> m_parser;
    Row m_cells;
    bool m_complete = false;
};

} // namespace weir::files
