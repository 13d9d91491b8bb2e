#include "core/support/files/table_records.h"

#include "core/support/files/key_field.h"
#include "core/support/files/row_parser.h"
#include "core/support/json/node.h"
#include "core/support/text.h"

#include <algorithm>
#include <map>
#include <set>

namespace weir::files {
namespace {

constexpr std::size_t sampleBytes = 256 << 10;
/// How many lines may stand above a table's header.
constexpr std::int64_t maxTitleLines = 50;

struct TableLayout
{
    char delimiter = ',';
    std::int64_t headerLine = 1;
    Row names; ///< Trimmed.
};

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

/// Finds the header by the key's column, and with it the delimiter. With an empty `keyField` it
/// takes the widest row near the top.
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

bool isBlank(const std::string &cell)
{
    return trimmed(cell).empty();
}

class Table
{
public:
    Table(const TextReader &reader, TableLayout layout, std::size_t keyColumn,
          const RecordVisitor &visit)
        : m_reader(reader), m_layout(std::move(layout)), m_keyColumn(keyColumn), m_visit(visit),
          m_parser(m_layout.delimiter), m_namedWidth(m_layout.names.size()),
          m_rowLine(m_layout.headerLine)
    {
        while (m_layout.names[m_namedWidth - 1].empty())
            --m_namedWidth;
    }

    Result<> checkHeader() const
    {
        std::set<std::string_view> seen;
        for (const std::string &name : m_layout.names) {
            if (!name.empty() && !seen.insert(name).second)
                return error(
                    fmt::format("the header has two columns named '{}'.", oneLine(name, 60)));
        }
        return {};
    }

    Result<> add(std::string_view text)
    {
        while (!text.empty()) {
            const std::string_view piece =
                text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
            text.remove_prefix(piece.size());
            const bool isTitle = m_line < m_layout.headerLine;
            m_line += piece.ends_with('\n') ? 1 : 0;
            if (!isTitle)
                WEIR_TRY(addToRow(piece));
        }
        return {};
    }

    Result<> finish()
    {
        WEIR_TRY(add("\n"));
        if (m_rowBytes > 0)
            return error("a quote that opens in this row is never closed.");
        return {};
    }

private:
    Failure error(std::string_view problem) const
    {
        return errorAt(m_reader.path(), m_rowLine, problem);
    }

    Result<> addToRow(std::string_view piece)
    {
        m_rowBytes += piece.size();
        if (m_rowBytes > maxRawRecordBytes)
            return error(fmt::format("this row does not end within {} MiB. It is too large, or a "
                                     "quote is never closed.",
                                     maxRawRecordBytes >> 20));
        if (!m_parser.add(piece))
            return error(
                "text follows a closing quote in this row. Inside quotes, write a quote twice.");
        std::optional<Row> row = m_parser.takeRow();
        if (!row)
            return {};
        if (!std::ranges::all_of(*row, isBlank) && !isHeader(*row))
            WEIR_TRY(addRecord(*row));
        m_rowLine = m_line;
        m_rowBytes = 0;
        return {};
    }

    // Joined exports repeat their header. With one column that cannot be told from a value.
    bool isHeader(const Row &row) const
    {
        return m_rowLine == m_layout.headerLine
               || (m_namedWidth > 1 && std::ranges::equal(row, m_layout.names, {}, trimmed));
    }

    Result<> addRecord(Row &row) const
    {
        const Row &names = m_layout.names;
        if (row.size() < m_namedWidth || row.size() > names.size())
            return error(fmt::format("this row has {}, and the header has {}.",
                                     counted(std::int64_t(row.size()), "field"), m_namedWidth));
        if (isBlank(row[m_keyColumn]))
            return error(fmt::format("the key '{}' is empty.", names[m_keyColumn]));

        json::Node object = json::Node::object();
        object.children.reserve(row.size());
        for (std::size_t column = 0; column < row.size(); ++column) {
            if (!names[column].empty())
                object.add(names[column], row[column]);
            else if (!isBlank(row[column]))
                return error(fmt::format(
                    "column {} has a value, but no name in the header. Name it, or remove it.",
                    column + 1));
        }
        Record record{m_rowLine, m_reader.bytesRead(), std::move(row[m_keyColumn]),
                      json::compact(object), m_layout.headerLine - 1};
        return m_visit(record);
    }

    const TextReader &m_reader;
    TableLayout m_layout;
    std::size_t m_keyColumn;
    const RecordVisitor &m_visit;
    RowParser m_parser;
    std::size_t m_namedWidth; ///< Without the empty columns that spreadsheets leave at the end.
    std::int64_t m_line = 1;
    std::int64_t m_rowLine;
    std::size_t m_rowBytes = 0;
};

} // namespace

Result<> readTableRecords(TextReader &reader, const std::string &keyField,
                          const RecordVisitor &visit)
{
    WEIR_ASSIGN(TableLayout layout, findTableLayout(reader, keyField));
    const std::size_t keyColumn = *findKeyField(layout.names, keyField);
    Table table(reader, std::move(layout), keyColumn, visit);
    WEIR_TRY(table.checkHeader());
    for (;;) {
        WEIR_ASSIGN(const std::string text, reader.read());
        if (text.empty())
            return table.finish();
        WEIR_TRY(table.add(text));
    }
}

Result<std::vector<std::string>> readTableFieldNames(TextReader &reader)
{
    WEIR_ASSIGN(TableLayout layout, findTableLayout(reader, {}));
    std::erase(layout.names, "");
    return std::move(layout.names);
}

} // namespace weir::files
