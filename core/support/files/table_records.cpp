#include "core/support/files/table_records.h"

#include "core/support/files/key_field.h"
#include "core/support/files/row_reader.h"
#include "core/support/files/table_footer.h"
#include "core/support/files/table_layout.h"
#include "core/support/files/table_notes.h"
#include "core/support/text.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

namespace weir::files {
namespace {

/// How many rows may wait to be told from a footer or a title.
constexpr std::size_t maxHeldRows = 60;

bool isRowNumber(const std::string &cell)
{
    return !isBlank(cell) && cell.find_first_not_of("0123456789 ") == std::string::npos;
}

std::string quotedLabel(const Row &row)
{
    return '\'' + oneLine(trimmed(row[std::min(labelPlace(row), row.size() - 1)]), 60) + '\'';
}

/// Turns the rows below a header into records. A file may hold several exports, one after another.
class Table
{
public:
    Table(TextReader &reader, TableLayout layout, std::vector<std::size_t> keyColumns,
          const RecordVisitor &visit)
        : m_reader(reader), m_layout(std::move(layout)), m_names(m_layout.names),
          m_keyColumns(std::move(keyColumns)), m_visit(visit)
    {
        if (m_names.front().empty() && isKey(0))
            m_names.front() = labelColumn;
        for (const std::size_t column : m_keyColumns)
            m_keyNames.push_back(m_names[column]);
        std::vector<std::size_t> columns(m_names.size());
        std::iota(columns.begin(), columns.end(), 0);
        m_export = {columns, usedWidth(m_names), m_names.size()};
    }

    Result<> read(std::size_t maxBytes)
    {
        std::set<std::string_view> seen;
        for (const std::string &name : m_names) {
            if (!name.empty() && !seen.insert(name).second)
                return error(m_layout.headerLine, "the header has two columns named '{}'.",
                             oneLine(name, 60));
        }
        if (m_layout.isDoubtful)
            m_notes.addGuess(true,
                             "line {} was taken as the header, though it looks like a record. "
                             "Check the key's name, or put an empty line below the title.",
                             m_layout.headerLine);
        else if (m_layout.headerLine > 1)
            m_notes.add("line {} was taken as the header, and what is above it as a title.",
                        m_layout.headerLine);
        RowReader rows(m_reader, m_layout.separator, maxBytes);
        WEIR_TRY(rows.skipLines(m_layout.headerLine - 1));
        WEIR_TRY(rows.next(0));
        for (;;) {
            WEIR_ASSIGN(std::optional<TableRow> row, rows.next(m_export.width));
            if (!row)
                break;
            WEIR_TRY(add(std::move(*row)));
        }
        WEIR_TRY(endExport());
        if (!m_last)
            return {};
        m_notes.moveTo(*m_last);
        return m_visit(*m_last);
    }

private:
    /// The rows below one header.
    struct Export
    {
        std::vector<std::size_t> places; ///< Where they have each column of the first header.
        std::size_t width = 0;           ///< Up to the header's last name.
        std::size_t headerCells = 0;
        std::size_t firstCells = 0; ///< Of the first record.
        std::int64_t firstLine = 0;
        std::int64_t bareLine = 0; ///< The last record's, if it has nothing but its first cell.
        RowsAbove above;
    };

    template<typename... Args>
    Failure error(std::int64_t line, fmt::format_string<Args...> format, Args &&...args) const
    {
        return errorAt(m_reader.path(), line, fmt::format(format, std::forward<Args>(args)...));
    }

    bool isKey(std::size_t column) const { return std::ranges::count(m_keyColumns, column) > 0; }

    Result<> add(TableRow row)
    {
        const Row &cells = row.cells;
        if (std::ranges::all_of(cells, isBlank))
            return {};
        if (isClientRemark(cells) || (m_export.firstLine == 0 && isUnderline(cells))) {
            m_notes.add("line {} was skipped, because {} is no record.", row.line,
                        quotedLabel(cells));
            return checkCount(row);
        }
        if (row.joinsLines)
            m_notes.addGuess(row.joinsKeys,
                             "the quote in line {} makes one row of lines that each look like a "
                             "row. If it is text, put its cell in quotes and write it twice. If "
                             "not, save the file with commas.",
                             row.line);
        WEIR_ASSIGN(const bool wasHeader, takeHeader(row));
        if (wasHeader)
            return {};
        if (m_titleRows == m_layout.titles.size() && m_titleRows > 0)
            WEIR_TRY(releaseHeld());
        const bool mayBeTitle = m_titleRows > 0 || startsTitle(row);
        const std::size_t label = labelPlace(cells);
        const bool isOdd = label < cells.size() && m_export.above.isUnlikeKeys(cells[label])
                           && std::ranges::count(keyPlaces(), label) > 0;
        const bool mayBeFooter = summaryLabelOf(cells) != SummaryLabel::None || isOdd;
        if (!mayBeTitle && !mayBeFooter) {
            WEIR_TRY(releaseHeld());
            return addRecord(row);
        }
        if (m_held.size() == maxHeldRows)
            WEIR_TRY(releaseHeld());
        m_titleRows += mayBeTitle ? 1 : 0;
        m_held.push_back(std::move(row));
        return {};
    }

    std::vector<std::size_t> keyPlaces() const
    {
        std::vector<std::size_t> places = m_keyColumns;
        for (std::size_t &place : places)
            place = m_export.places[place];
        return places;
    }

    /// A count may be of one export or of several pages, with or without their totals.
    Result<> checkCount(const TableRow &remark)
    {
        const std::optional<std::int64_t> stated = statedCount(remark.cells);
        if (!stated)
            return {};
        const std::int64_t withHeld = m_uncounted + std::ssize(m_held);
        WEIR_TRY(endExport());
        const std::int64_t skipped = withHeld - m_uncounted;
        const std::int64_t rows = std::exchange(m_uncounted, 0);
        for (const std::int64_t count : {rows, m_export.above.count()}) {
            if (*stated == count || *stated == count + skipped)
                return {};
        }
        return error(remark.line,
                     "this line says {}, but the table above it has {}. Export it again, or remove "
                     "the line if no row is missing.",
                     quotedLabel(remark.cells), counted(rows, "row"));
    }

    bool startsTitle(const TableRow &row) const
    {
        if (m_layout.titles.empty())
            return false;
        const Row &title = m_layout.titles.front();
        return row.startsFile
               || (trimmed(row.cells.front()) == title.front()
                   && filledCells(row.cells) == filledCells(title));
    }

    /// If the row is the header of a further export, reads on by its order of columns.
    Result<bool> takeHeader(const TableRow &row)
    {
        const Row &names = m_layout.names;
        const std::string &keyName =
            names[m_keyColumns.empty() ? 0 : *std::ranges::max_element(m_keyColumns)];
        const std::string &sign = keyName.empty() ? names[usedWidth(names) - 1] : keyName;
        const auto isSign = [&](std::string_view cell) {
            return trimmed(cell).size() == sign.size() && equalIgnoringCase(trimmed(cell), sign);
        };
        const bool hasSign = std::ranges::any_of(row.cells, isSign);
        const bool isAllWords = m_export.above.lacksNumber(row.cells) && !hasAmount(row.cells);
        // With one column, only a byte-order mark tells a header from a value.
        if ((!hasSign && !isAllWords) || (usedWidth(names) == 1 && !(row.startsFile && hasSign)))
            return false;
        std::vector<std::size_t> places;
        std::set<std::size_t> found;
        for (const std::string &name : names) {
            const auto place = name.empty() ? std::nullopt : findKeyField(row.cells, name);
            if (place)
                found.insert(*place);
            const std::size_t own = places.size();
            places.push_back(place.value_or(
                own < row.cells.size() && isBlank(row.cells[own]) ? own : std::string::npos));
        }
        if (found.size() != filledCells(names) || found.size() != filledCells(row.cells)) {
            const auto startsAlike = [&](const Row &title) {
                return title.front() == trimmed(row.cells.front())
                       && filledCells(title) == filledCells(row.cells);
            };
            if (found.empty()
                || (std::ranges::any_of(m_layout.titles, startsAlike) && found.size() == 1))
                return false;
            if ((hasSign && (row.startsFile || isAllWords))
                || (found.size() > 1 && 2 * found.size() > filledCells(names)))
                return error(row.line,
                             "this looks like a header with other columns than the one in line {}. "
                             "Send each export as a file of its own.",
                             m_layout.headerLine);
            const bool startsLikeHeader = isSign(row.cells.front()) && isKey(0);
            const RowsAbove &above = m_export.above;
            const bool isDoubtful =
                isAllWords || found.size() > 1
                || (!startsLikeHeader
                    && (above.count() == 0 || above.isUnlikeKeys(joined(row.cells, ""))));
            if (startsLikeHeader || !hasAmount(row.cells))
                m_notes.addGuess(
                    isDoubtful,
                    "line {} was taken as a record, though it looks like a header. If it is one, "
                    "remove what is above it, or send each export as a file of its own.",
                    row.line);
            return false;
        }
        if (m_titleRows == m_layout.titles.size() && m_titleRows > 0) {
            m_notes.add("the repeated title that starts in line {} was skipped.",
                        m_held[m_held.size() - m_titleRows].line);
            m_held.resize(m_held.size() - m_titleRows);
        }
        WEIR_TRY(endExport());
        m_notes.add("line {} was taken as a repeated header.", row.line);
        m_export = {places, usedWidth(row.cells), row.cells.size()};
        return true;
    }

    /// The held rows turned out to be records.
    Result<> releaseHeld()
    {
        m_titleRows = 0;
        for (const TableRow &row : std::exchange(m_held, {}))
            WEIR_TRY(addHeld(row));
        return {};
    }

    Result<> addHeld(const TableRow &row)
    {
        if (summaryLabelOf(row.cells) == SummaryLabel::Total
            && (hasOnlyFigures(row.cells)
                || std::ranges::count(keyPlaces(), labelPlace(row.cells)) > 0))
            m_notes.add("line {} was taken as a record, though it says {}.", row.line,
                        quotedLabel(row.cells));
        return addRecord(row);
    }

    Result<> endExport()
    {
        using Verdict = RowsAbove::Verdict;
        m_titleRows = 0;
        bool inFooter = false;
        for (const TableRow &row : std::exchange(m_held, {})) {
            const Verdict verdict = m_export.above.judge(row.cells, keyPlaces(), inFooter);
            const std::string label = quotedLabel(row.cells);
            inFooter = verdict == Verdict::Footer;
            if (verdict == Verdict::WrongFooter)
                return error(row.line,
                             "{} looks like a row of totals, but does not add up the rows above "
                             "it. Remove it, or move it up if it is a record.",
                             label);
            if (inFooter) {
                m_notes.add("line {} was skipped, because {} sums up the rows above it.", row.line,
                            label);
            } else if (verdict == Verdict::Record) {
                WEIR_TRY(addHeld(row));
            } else {
                m_notes.addGuess(verdict == Verdict::Doubtful,
                                 "line {} was taken as a record, though {} may be a footer. Remove "
                                 "it, or move it up if it is a record.",
                                 row.line, label);
                WEIR_TRY(addRecord(row));
            }
        }
        if (const std::int64_t line = std::exchange(m_export.bareLine, 0);
            line > m_export.firstLine)
            m_notes.add("line {} was taken as a record, though it may be a footer: only its first "
                        "cell is filled.",
                        line);
        return {};
    }

    // Empty cells beyond the header must end every row. In only some, they are the sign of a
    // separator inside a value, which has pushed the later values into the wrong columns.
    Result<> checkWidth(const TableRow &row)
    {
        const std::size_t cells = row.cells.size();
        const std::size_t named = m_export.headerCells;
        if (m_export.firstLine == 0) {
            m_export.firstLine = row.line;
            m_export.firstCells = cells;
        }
        const std::size_t first = m_export.firstCells;
        if (usedWidth(row.cells) > named
            && joined(row.cells, "").find("\uFEFF") != std::string::npos)
            return error(row.line,
                         "another export starts inside this line. Put a line end between them.");
        if (cells < m_export.width || usedWidth(row.cells) > named)
            return error(row.line, "this row has {}, and the header has {}.{}",
                         counted(std::int64_t(cells), "field"), m_export.width,
                         cells == 1 ? " If it is a title or a footer, remove it."
                         : cells == named + 1 && row.line == m_export.firstLine
                             ? " If the rows start with a label, as R writes them, start the "
                               "header with a separator."
                             : "");
        if (cells != first && std::max(cells, first) > named)
            return error(row.line,
                         "this row has {}, line {} has {}, and the header has {}. A value that "
                         "holds the separator must be in quotes.",
                         counted(std::int64_t(cells), "field"), m_export.firstLine, first,
                         m_export.width);
        return {};
    }

    /// Row numbers are left out, or all rows would change when one is inserted.
    void judgeLabels(const std::string &firstLabel)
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

    /// In a text file, such a key might be meant.
    Result<> checkErrorCells(const TableRow &row)
    {
        for (const std::size_t column : m_keyColumns) {
            const std::string_view cell = trimmed(row.cells[m_export.places[column]]);
            if (!cell.starts_with('#') || cell.size() > 16 || hasDigit(cell.substr(0, 2))
                || !matches(
                    cell, "#(N/A|NAME[?]|GETTING_DATA|(DIV/"
                          "0|NULL|NUM|REF|VALUE|SPILL|CALC|FIELD|BLOCKED|CONNECT|BUSY|UNKNOWN)!)"))
                continue;
            if (m_reader.isSheet())
                return error(row.line, "the key '{}' is the error {}.", m_names[column], cell);
            m_notes.addGuess(
                true, "the key in line {} is {}, which is a spreadsheet's error. Correct it.",
                row.line, cell);
        }
        return {};
    }

    Result<> addRecord(const TableRow &row)
    {
        WEIR_TRY(checkWidth(row));
        const Row &cells = row.cells;
        if (!m_last)
            judgeLabels(cells.front());
        json::Node object = json::Node::object();
        object.children.reserve(m_names.size());
        std::vector<bool> isRead(cells.size());
        for (std::size_t column = 0; column < m_names.size(); ++column) {
            const std::size_t place = m_export.places[column];
            if (place >= cells.size())
                continue;
            if (!m_names[column].empty())
                object.add(m_names[column], cells[place]);
            isRead[place] = !m_names[column].empty()
                            || (column == 0 && m_hasRowNumbers && isRowNumber(cells[place]));
        }
        Result<std::string> key = keyOf(object, m_keyNames);
        if (!key)
            return error(row.line, "{}", key.error().message);
        for (std::size_t place = 0; place < cells.size(); ++place) {
            if (!isRead[place] && !isBlank(cells[place]))
                return error(
                    row.line,
                    "column {} has a value, but no name in the header. Name it, or remove it.",
                    place + 1);
        }
        WEIR_TRY(checkErrorCells(row));
        m_export.above.add(cells, *key);
        ++m_uncounted;
        m_export.bareLine =
            m_export.width > 1 && usedWidth(cells) == 1 && key->find(' ') != std::string::npos
                ? row.line
                : 0;
        if (m_last)
            WEIR_TRY(m_visit(*m_last));
        m_last = {row.line, m_reader.bytesRead(), std::move(*key), json::compact(object)};
        m_notes.moveTo(*m_last);
        return {};
    }

    TextReader &m_reader;
    TableLayout m_layout;
    Row m_names; ///< As the bodies have them.
    std::vector<std::size_t> m_keyColumns;
    Row m_keyNames;
    const RecordVisitor &m_visit;
    Export m_export;
    bool m_hasRowNumbers = false;
    std::vector<TableRow> m_held; ///< A footer or a title, unless a record follows.
    std::size_t m_titleRows = 0;  ///< How many of the last held rows may be a title.
    std::optional<Record> m_last; ///< Waits, so that it can carry the notes on the file's end.
    std::int64_t m_uncounted = 0; ///< Records since the last footer that stated their number.
    TableNotes m_notes;
};

} // namespace

Result<> readTableRecords(TextReader &reader, const RecordOptions &options, std::size_t maxBytes,
                          const RecordVisitor &visit)
{
    WEIR_ASSIGN(TableLayout layout, findTableLayout(reader, options));
    std::vector<std::size_t> keyColumns;
    for (const std::string &field : options.keyFields) {
        const std::optional<std::size_t> column = findColumn(layout.names, field);
        if (!column)
            return errorAt(reader.path(), layout.headerLine,
                           fmt::format("the header has no column '{}'. Its columns are: {}. {}",
                                       field, listOfNames(layout.names),
                                       layout.names.size() == 1
                                           ? "If that is several, give --separator."
                                           : "If that is a title, put an empty line below it."));
        keyColumns.push_back(*column);
    }
    return Table(reader, std::move(layout), std::move(keyColumns), visit).read(maxBytes);
}

Result<std::vector<std::string>> readTableFieldNames(TextReader &reader,
                                                     const RecordOptions &options)
{
    WEIR_ASSIGN(TableLayout layout, findTableLayout(reader, options));
    std::erase(layout.names, "");
    return std::move(layout.names);
}

} // namespace weir::files
