#include "core/support/files/row_reader.h"

#include "core/support/files/table_layout.h"
#include "core/support/text.h"

#include <algorithm>
#include <utility>

namespace weir::files {
namespace {

constexpr std::string_view byteOrderMark = "\uFEFF";
constexpr char endOfFileMark = '\x1A'; // Ctrl+Z, from DOS and from Windows' `copy a+b`.

bool hasDittoMark(const Row &cells)
{
    return std::ranges::any_of(cells,
                               [](const std::string &cell) { return trimmed(cell) == "\""; });
}

std::string tooLongRow(std::size_t maxBytes)
{
    return fmt::format(
        "this row does not end within {} MiB. It is too large, or a quote is never closed.",
        maxBytes >> 20);
}

} // namespace

RowReader::RowReader(TextReader &reader, const std::string &separator, std::size_t maxBytes)
    : m_reader(reader), m_separator(separator), m_maxBytes(maxBytes), m_parser(separator)
{}

Result<> RowReader::skipLines(std::int64_t count)
{
    for (; count > 0; --count, ++m_line) {
        WEIR_ASSIGN(const std::string_view line, lineAt(m_start));
        m_start += line.size() + 1;
    }
    return {};
}

Result<std::string_view> RowReader::lineAt(std::size_t start)
{
    std::size_t end = m_text.find('\n', start);
    while (end == std::string::npos && m_text.size() <= m_start + m_maxBytes) {
        WEIR_ASSIGN(const std::string more, m_reader.read());
        if (more.empty())
            break;
        m_text += more;
        end = m_text.find('\n', m_text.size() - more.size());
    }
    std::string_view line = std::string_view(m_text).substr(0, end);
    line.remove_prefix(std::min(start, line.size()));
    return line;
}

Result<bool> RowReader::next(std::size_t width, TableRow &row)
{
    if (m_start > m_text.size())
        return false;
    if (m_start > m_text.size() / 2)
        m_text.erase(0, std::exchange(m_start, 0));
    WEIR_ASSIGN(std::string_view line, lineAt(m_start));
    if (line.size() > m_maxBytes)
        return errorAt(m_reader.path(), m_line, tooLongRow(m_maxBytes));
    row = {.cells = std::move(row.cells), .line = m_line};
    while (line.starts_with(byteOrderMark) || line.starts_with(endOfFileMark)) {
        const std::size_t size = line.starts_with(byteOrderMark) ? byteOrderMark.size() : 1;
        row.startsFile = row.startsFile || size > 1;
        line.remove_prefix(size);
        m_start += size;
    }
    while (m_start + line.size() == m_text.size() && line.ends_with(endOfFileMark)) {
        line.remove_suffix(1);
        m_text.pop_back();
    }
    if (splitWholeRow(line, m_separator, row.cells)
        && (row.cells.size() >= width || line.find('"') == std::string_view::npos)) {
        m_start += line.size() + 1;
        ++m_line;
    } else {
        WEIR_ASSIGN(row.cells, readWithQuotes(std::string(line), width, row));
    }
    return true;
}

Result<RowReader::Quoted> RowReader::readQuoted()
{
    Quoted row{.end = m_start};
    while (row.problem.empty()) {
        WEIR_ASSIGN(const std::string_view line, lineAt(row.end));
        row.lastLine = std::exchange(row.end, row.end + line.size() + 1);
        ++row.lines;
        if (row.end - m_start > m_maxBytes + 1) {
            row.problem = tooLongRow(m_maxBytes);
        } else if (!m_parser->add(line) || !m_parser->add("\n")) {
            row.problem =
                "text follows a closing quote in this row. Inside quotes, write a quote twice.";
        } else if (std::optional<Row> cells = m_parser->takeRow()) {
            row.cells = std::move(*cells);
            return row;
        } else if (row.end > m_text.size()) {
            row.problem = "a quote that opens in this row is never closed.";
        }
    }
    m_parser.emplace(m_separator);
    return row;
}

// Spreadsheets quote cells whatever the separator, but most programs that write tabs or bars do
// not. Each row is judged alone, so that its body never depends on which others the file has.
Result<Row> RowReader::readWithQuotes(const std::string &line, std::size_t width, TableRow &row)
{
    WEIR_ASSIGN(Quoted quoted, readQuoted());
    const bool isSound = quoted.problem.empty();
    if (!isSound || quoted.lines > 1 || quoted.cells.size() < width) {
        const bool mayBeText = m_separator != "," && m_separator != ";";
        const Row first = splitAt(line, m_separator);
        const bool fits = first.size() >= width;
        WEIR_ASSIGN(const std::string_view lastLine, lineAt(quoted.lastLine));
        const Row last = splitAt(lastLine, m_separator);
        const bool joinsRows =
            isSound && quoted.lines > 1 && width > 1 && fits && last.size() >= width;
        const bool startAlike = hasDigit(first.front()) && hasDigit(last.front());
        const bool isDitto =
            hasDittoMark(first)
            && ((joinsRows && (startAlike || hasDittoMark(last))) || quoted.cells.size() < width);
        if (mayBeText && fits && (!isSound || isDitto)) {
            m_start += line.size() + 1;
            ++m_line;
            return asTyped(first);
        }
        if (!isSound)
            return errorAt(m_reader.path(), m_line, quoted.problem);
        row.joinsLines = joinsRows && mayBeText;
        row.joinsKeys = row.joinsLines && startAlike;
        if (joinsRows && isDitto && hasDittoMark(last))
            return errorAt(
                m_reader.path(), m_line,
                fmt::format("a quote here and one in line {} make one row of lines that each look "
                            "like a row. If the quotes are text, put their cells in quotes and "
                            "write each quote twice. If not, save the file with another separator.",
                            m_line + quoted.lines - 1));
    }
    m_start = quoted.end;
    m_line += quoted.lines;
    return std::move(quoted.cells);
}

// A cell that is quoted soundly reads as it would in any other row.
Row RowReader::asTyped(Row cells) const
{
    for (std::string &cell : cells) {
        if (!cell.starts_with('"'))
            continue;
        RowParser parser(m_separator);
        if (!parser.add(cell) || !parser.add("\n"))
            continue;
        if (std::optional<Row> parsed = parser.takeRow())
            cell = std::move(parsed->front());
    }
    return cells;
}

} // namespace weir::files
