#include "core/support/files/record_maker.h"

#include "core/support/files/byte_search.h"
#include "core/support/files/key_field.h"
#include "core/support/files/table_layout.h"
#include "core/support/text.h"

#include <numeric>

namespace weir::files {
namespace {

bool isRowNumber(const std::string &cell)
{
    return !isBlank(cell) && cell.find_first_not_of("0123456789 ") == std::string::npos;
}

/// The text as it stands between the quotes of a JSON string. Most has nothing to escape.
void appendEscaped(std::string &json, std::string_view text)
{
    const auto needsEscape = [](unsigned char byte) {
        return (int(byte < ' ') | int(byte == '"') | int(byte == '\\')) != 0;
    };
    if (findByte(text, needsEscape) == std::string_view::npos) {
        json += text;
        return;
    }
    const std::string quoted = json::compact(json::Node::string(text));
    json.append(quoted, 1, quoted.size() - 2);
}

} // namespace

RecordMaker::RecordMaker(const TextReader &reader, Row names, std::int64_t headerLine,
                         std::vector<std::size_t> keyColumns, TableNotes &notes)
    : m_reader(reader), m_notes(notes), m_names(std::move(names)),
      m_keyColumns(std::move(keyColumns))
{
    if (m_names.front().empty() && std::ranges::count(m_keyColumns, 0U) > 0)
        m_names.front() = labelColumn;
    for (const std::size_t column : m_keyColumns) {
        m_keyNames.push_back(m_names[column]);
        m_keyCells.add(m_names[column], "");
    }
    std::vector<std::size_t> places(m_names.size());
    std::iota(places.begin(), places.end(), 0);
    follow(m_names, headerLine, std::move(places));
}

void RecordMaker::follow(const Row &header, std::int64_t line, std::vector<std::size_t> places)
{
    m_header = {line, std::move(places), usedWidth(header), header.size()};
    for (const std::size_t column : m_keyColumns)
        m_header.keyPlaces.push_back(m_header.places[column]);
}

Result<> RecordMaker::make(const TableRow &row, Record &record)
{
    if (m_header.firstLine == 0)
        beginWith(row);
    WEIR_TRY(checkWidth(row));
    Result<std::string> key = keyIn(row.cells);
    if (!key)
        return error(row, "{}", key.error().message);
    WEIR_TRY(checkUnnamedCells(row));
    WEIR_TRY(checkErrorCells(row));
    record.line = row.line;
    record.headerLine = m_header.line;
    record.bytesRead = m_reader.bytesRead();
    record.key = std::move(*key);
    writeBody(row.cells, record.body);
    record.notes.clear();
    record.doubt.clear();
    return {};
}

void RecordMaker::beginWith(const TableRow &first)
{
    if (!std::exchange(m_hasBegun, true))
        judgeLabels(first.cells.front());
    m_header.firstLine = first.line;
    m_header.firstCells = first.cells.size();
    std::vector<bool> isNamed(m_header.cells);
    for (std::size_t column = 0; column < m_names.size(); ++column) {
        const std::size_t place = m_header.places[column];
        if (m_names[column].empty() || place >= m_header.cells)
            continue;
        std::string opening = m_header.members.empty() ? "\"" : "\",\"";
        appendEscaped(opening, m_names[column]);
        m_header.members.push_back({opening + "\":\"", place});
        isNamed[place] = true;
    }
    for (std::size_t place = 0; place < isNamed.size(); ++place) {
        if (!isNamed[place])
            m_header.unnamedPlaces.push_back(place);
    }
}

/// Row numbers are left out, or all rows would change when one is inserted.
void RecordMaker::judgeLabels(const std::string &firstLabel)
{
    if (!m_names.front().empty() || isBlank(firstLabel)
        || findKeyField(m_names, std::string(labelColumn)))
        return;
    m_hasRowNumbers = isRowNumber(firstLabel);
    if (m_hasRowNumbers) {
        m_notes.add("the first column has no name and holds row numbers, so it was left out.");
    } else {
        m_notes.add("the first column has no name, so it was called '{}'.", labelColumn);
        m_names.front() = labelColumn;
    }
}

// Empty cells beyond the header must end every row. In only some, they are the sign of a
// separator inside a value, which has pushed the later values into the wrong columns.
Result<> RecordMaker::checkWidth(const TableRow &row) const
{
    const std::size_t cells = row.cells.size();
    const std::size_t named = m_header.cells;
    const std::size_t first = m_header.firstCells;
    const bool isTooWide = cells > named && usedWidth(row.cells) > named;
    if (isTooWide && joined(row.cells, "").find("\uFEFF") != std::string::npos)
        return error(row, "another export starts inside this line. Put a line end between them.");
    if (cells < m_header.width || isTooWide)
        return error(row, "this row has {}, and the header has {}.{}",
                     counted(std::int64_t(cells), "field"), m_header.width,
                     cells == 1 ? " If it is a title or a footer, remove it."
                     : cells == named + 1 && row.line == m_header.firstLine
                         ? " If the rows start with a label, as R writes them, start the "
                           "header with a separator."
                         : "");
    if (cells != first && std::max(cells, first) > named)
        return error(row,
                     "this row has {}, line {} has {}, and the header has {}. A value that "
                     "holds the separator must be in quotes.",
                     counted(std::int64_t(cells), "field"), m_header.firstLine, first,
                     m_header.width);
    return {};
}

Result<> RecordMaker::checkUnnamedCells(const TableRow &row) const
{
    for (const std::size_t place : m_header.unnamedPlaces) {
        if (place >= row.cells.size() || isBlank(row.cells[place])
            || (m_hasRowNumbers && place == m_header.places[0] && isRowNumber(row.cells[place])))
            continue;
        return error(row,
                     "column {} has a value, but no name in the header. Name it, or remove it.",
                     place + 1);
    }
    return {};
}

/// In a text file, such a key might be meant.
Result<> RecordMaker::checkErrorCells(const TableRow &row)
{
    for (std::size_t part = 0; part < m_keyNames.size(); ++part) {
        const std::string_view cell = trimmed(row.cells[m_header.keyPlaces[part]]);
        if (!cell.starts_with('#') || cell.size() > 16 || hasDigit(cell.substr(0, 2))
            || !matches(cell,
                        "#(N/A|NAME[?]|GETTING_DATA|(DIV/"
                        "0|NULL|NUM|REF|VALUE|SPILL|CALC|FIELD|BLOCKED|CONNECT|BUSY|UNKNOWN)!)"))
            continue;
        if (m_reader.isSheet())
            return error(row, "the key '{}' is the error {}.", m_keyNames[part], cell);
        m_notes.addGuess(true,
                         "the key in line {} is {}, which is a spreadsheet's error. Correct it.",
                         row.line, cell);
    }
    return {};
}

Result<std::string> RecordMaker::keyIn(const Row &cells)
{
    for (std::size_t part = 0; part < m_keyNames.size(); ++part) {
        const std::size_t place = m_header.keyPlaces[part];
        m_keyCells.children[part].text = place < cells.size() ? cells[place] : std::string_view();
    }
    return keyOf(m_keyCells, m_keyNames);
}

// Stages keep digests of these bytes, so they must stay what `json::compact` would write.
void RecordMaker::writeBody(const Row &cells, std::string &body) const
{
    body = '{';
    for (const auto &[opening, place] : m_header.members) {
        body += opening;
        appendEscaped(body, cells[place]);
    }
    body += m_header.members.empty() ? "}" : "\"}";
}

} // namespace weir::files
