#include "core/support/files/row_parser.h"

#include "core/support/text.h"

#include <csv.h>

#include <utility>

namespace weir::files {
namespace {

constexpr unsigned char everyLineEnd = CSV_REPALL_NL;
constexpr unsigned char strictly = CSV_STRICT | everyLineEnd;
/// libcsv splits at one byte, so one that UTF-8 never has stands in for a longer separator.
constexpr std::string_view standIn = "\xFF";

/// Moves the quoted cell that `line` starts with out of it. False if its quote is not closed.
bool takeQuotedCell(std::string_view &line, std::string &cell)
{
    for (;;) {
        const std::size_t end = line.find('"', 1);
        if (end == std::string_view::npos)
            return false;
        cell += line.substr(1, end - 1);
        line.remove_prefix(end + 1);
        if (!line.starts_with('"'))
            return true;
        cell += '"';
    }
}

} // namespace

Row splitAt(std::string_view line, std::string_view separator)
{
    Row cells;
    for (;;) {
        const std::size_t end = line.find(separator);
        cells.emplace_back(line.substr(0, end));
        if (end == std::string_view::npos)
            return cells;
        line.remove_prefix(end + separator.size());
    }
}

bool splitWholeRow(std::string_view line, std::string_view separator, Row &cells)
{
    // Or a file whose long cells wander through its columns would leave memory in each of them.
    constexpr std::size_t mostKeptBytes = 4096;
    const auto nextSeparator = [&] {
        return separator.size() == 1 ? line.find(separator.front()) : line.find(separator);
    };
    for (std::size_t count = 1;; ++count) {
        std::string &cell = count <= cells.size() ? cells[count - 1] : cells.emplace_back();
        cell.clear();
        if (cell.capacity() > mostKeptBytes)
            cell.shrink_to_fit();
        if (!line.starts_with('"')) {
            cell += line.substr(0, nextSeparator());
            line.remove_prefix(cell.size());
        } else if (!takeQuotedCell(line, cell) || (!line.empty() && !line.starts_with(separator))) {
            return false;
        }
        if (line.empty()) {
            cells.resize(count);
            return true;
        }
        line.remove_prefix(separator.size());
    }
}

RowParser::RowParser(std::string separator)
    : m_separator(std::move(separator)), m_parser(std::make_unique<csv_parser>())
{
    csv_init(m_parser.get(), strictly);
    csv_set_delim(m_parser.get(), m_separator.size() == 1 ? m_separator[0] : standIn[0]);
    csv_set_blk_size(m_parser.get(), 64 << 10);
    csv_set_space_func(m_parser.get(), [](unsigned char) { return 0; });
}

RowParser::~RowParser()
{
    csv_free(m_parser.get());
}

bool RowParser::add(std::string_view text)
{
    std::string replaced;
    if (m_separator.size() > 1) {
        replaced = joined(splitAt(text, m_separator), standIn);
        text = replaced;
    }
    const auto addCell = [](void *bytes, std::size_t size, void *self) {
        static_cast<RowParser *>(self)->m_cells.emplace_back(
            std::string_view(static_cast<const char *>(bytes), size));
    };
    const auto endRow = [](int, void *self) { static_cast<RowParser *>(self)->m_complete = true; };
    const auto parse = [&](std::size_t count, unsigned char options) {
        csv_set_opts(m_parser.get(), options);
        text.remove_prefix(csv_parse(m_parser.get(), text.data(), count, addCell, endRow, this));
    };

    for (parse(text.size(), strictly); !text.empty(); parse(text.size(), strictly)) {
        if (m_parser->quoted)
            return false;
        parse(1, everyLineEnd); // A quote inside an unquoted cell, as in 6" nail, is only text.
    }
    return true;
}

std::optional<Row> RowParser::takeRow()
{
    if (!std::exchange(m_complete, false))
        return std::nullopt;
    if (m_separator.size() > 1) {
        for (std::string &cell : m_cells)
            cell = joined(splitAt(cell, standIn), m_separator);
    }
    return std::exchange(m_cells, {});
}

} // namespace weir::files
