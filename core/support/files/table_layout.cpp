#include "core/support/files/table_layout.h"

#include "core/support/files/key_field.h"
#include "core/support/text.h"

#include <algorithm>
#include <map>

namespace weir::files {
namespace {

constexpr std::size_t sampleBytes = 256 << 10;

std::ptrdiff_t filledCells(const Row &row)
{
    return std::ranges::count_if(row, [](const std::string &cell) { return !cell.empty(); });
}

/// The row that `text` starts with, trimmed; empty if it does not parse.
Row firstRow(std::string_view text, char delimiter)
{
    RowParser parser(delimiter);
    std::optional<Row> row;
    while (!row && !text.empty()) {
        const std::string_view line = text.substr(0, text.find('\n'));
        if (!parser.add(line) || !parser.add("\n"))
            return {};
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        row = parser.takeRow();
    }
    Row cells = std::move(row).value_or(Row());
    for (std::string &cell : cells)
        cell = std::string(trimmed(cell));
    return cells;
}

/// Rows that are wider than all above them since the last empty line. Any other row is data,
/// even if one of its cells happens to read like the key's name.
std::vector<TableLayout> possibleHeaders(std::string_view text)
{
    std::vector<TableLayout> headers;
    std::map<char, std::ptrdiff_t> widest;
    for (std::int64_t line = 1; line <= maxTitleLines + 1 && !text.empty(); ++line) {
        for (const char delimiter : {',', ';', '\t'}) {
            Row row = firstRow(text, delimiter);
            const std::ptrdiff_t width = filledCells(row);
            if (width > widest[delimiter])
                headers.push_back({delimiter, line, std::move(row)});
            widest[delimiter] = width == 0 ? 0 : std::max(width, widest[delimiter]);
        }
        text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
    }
    return headers;
}

} // namespace

Result<TableLayout> findTableLayout(TextReader &reader, const std::string &keyField)
{
    WEIR_ASSIGN(const std::string_view sample, reader.lookAhead(sampleBytes));
    const std::vector<TableLayout> headers = possibleHeaders(sample);
    const auto width = [](const TableLayout &header) { return filledCells(header.names); };

    const TableLayout *best = nullptr;
    for (const TableLayout &header : headers) {
        // A lone cell that names the key may be a title, so a wider header below it wins.
        const bool mayReplace = !best || header.headerLine == best->headerLine || width(*best) == 1;
        if (findKeyField(header.names, keyField) && mayReplace
            && (!best || width(header) > width(*best)))
            best = &header;
    }
    if (best && !keyField.empty())
        return *best;

    const auto widest = std::ranges::max_element(headers, {}, width);
    if (widest == headers.end())
        return errorAt(reader.path(), 1, "no header row was found; check the quotes at the top.");
    if (keyField.empty())
        return *widest;
    return errorAt(reader.path(), widest->headerLine,
                   fmt::format("the header has no column '{}'. Its columns are: {}.", keyField,
                               listOfNames(widest->names)));
}

} // namespace weir::files
