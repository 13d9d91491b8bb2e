#pragma once

#include "core/support/files/row_parser.h"
#include "core/support/files/text_reader.h"

namespace weir::files {

struct TableRow
{
    Row cells;
    std::int64_t line = 0;
    bool startsFile = false; ///< It follows a byte-order mark, as where exports were joined.
    bool joinsLines = false; ///< Its quotes may be text, as its lines each look like a row.
    bool joinsKeys = false;  ///< And they start alike.
};

/// Streams the rows of a table, and tells quotes that enclose a cell from those that are text.
class RowReader
{
public:
    RowReader(TextReader &reader, const std::string &separator, std::size_t maxBytes);

    Result<> skipLines(std::int64_t count);
    /// Overwrites `row`, whose memory so serves again; false at the end. `width` is the number of
    /// cells that the header calls for.
    Result<bool> next(std::size_t width, TableRow &row);

private:
    struct Quoted
    {
        Row cells;
        std::size_t lastLine = 0; ///< Where it starts in the text.
        std::size_t end = 0;
        std::int64_t lines = 0;
        std::string problem;
    };

    /// Without its line feed, and valid until the next call. Stops early beyond the limit.
    Result<std::string_view> lineAt(std::size_t start);
    Result<Quoted> readQuoted();
    Result<Row> readWithQuotes(const std::string &line, std::size_t width, TableRow &row);
    Row asTyped(Row cells) const;

    TextReader &m_reader;
    std::string m_separator;
    std::size_t m_maxBytes;
    std::optional<RowParser> m_parser;
    std::string m_text;
    std::size_t m_start = 0; ///< Of the next row; beyond the text after the last.
    std::int64_t m_line = 1;
};

} // namespace weir::files
