#include "core/support/files/table_records.h"

#include "core/support/files/key_field.h"
#include "core/support/files/record_maker.h"
#include "core/support/files/table_footer.h"
#include "core/support/files/table_layout.h"
#include "core/support/text.h"

#include <algorithm>
#include <set>
#include <utility>

namespace weir::files {
namespace {

/// How many rows may wait to be told from a footer or a title.
constexpr std::size_t maxHeldRows = 60;

std::string quotedLabel(const Row &row)
{
    return '\'' + oneLine(trimmed(row[std::min(labelPlace(row), row.size() - 1)]), 60) + '\'';
}

/// Tells which rows below a header are records. A file may hold several exports, one after another.
class Table
{
public:
    Table(TextReader &reader, TableLayout layout, std::vector<std::size_t> keyColumns,
          const RecordVisitor &visit)
        : m_reader(reader), m_layout(std::move(layout)), m_keyColumns(std::move(keyColumns)),
          m_visit(visit),
          m_maker(reader, m_layout.names, m_layout.headerLine, m_keyColumns, m_notes)
    {}

    Result<> read(std::size_t maxBytes)
    {
        std::set<std::string_view> seen;
        for (const std::string &name : m_maker.names()) {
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
        TableRow row;
        WEIR_TRY(rows.next(0, row));
        for (;;) {
            WEIR_ASSIGN(const bool hasRow, rows.next(m_maker.width(), row));
            if (!hasRow)
                break;
            WEIR_TRY(add(row));
        }
        WEIR_TRY(endExport());
        if (m_last.line == 0)
            return {};
        m_notes.moveTo(m_last);
        return m_visit(m_last);
    }

private:
    /// The rows below one header.
    struct Export
    {
        std::int64_t bareLine = 0; ///< The last record's, if it has nothing but its first cell.
        RowsAbove above;
    };

    template<typename... Args>
    Failure error(std::int64_t line, fmt::format_string<Args...> format, Args &&...args) const
    {
        return errorAt(m_reader.path(), line, fmt::format(format, std::forward<Args>(args)...));
    }

    bool isKey(std::size_t column) const { return std::ranges::count(m_keyColumns, column) > 0; }

    Result<> add(const TableRow &row)
    {
        const Row &cells = row.cells;
        if (std::ranges::all_of(cells, isBlank))
            return {};
        if (isClientRemark(cells) || (m_maker.firstLine() == 0 && isUnderline(cells))) {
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
                           && std::ranges::count(m_maker.keyPlaces(), label) > 0;
        const bool mayBeFooter =
            isOdd || (label < cells.size() && summaryLabelOf(cells[label]) != SummaryLabel::None);
        if (!mayBeTitle && !mayBeFooter) {
            WEIR_TRY(releaseHeld());
            return addRecord(row);
        }
        if (m_held.size() == maxHeldRows)
            WEIR_TRY(releaseHeld());
        m_titleRows += mayBeTitle ? 1 : 0;
        m_held.push_back(row);
        return {};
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
            if (!cell.empty() && (cell.front() <= ' ' || cell.back() <= ' '))
                cell = trimmed(cell);
            return cell.size() == sign.size() && equalIgnoringCase(cell, sign);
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
        m_export = {};
        m_maker.follow(row.cells, row.line, std::move(places));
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
                || std::ranges::count(m_maker.keyPlaces(), labelPlace(row.cells)) > 0))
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
            const Verdict verdict = m_export.above.judge(row.cells, m_maker.keyPlaces(), inFooter);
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
            line > m_maker.firstLine())
            m_notes.add("line {} was taken as a record, though it may be a footer: only its first "
                        "cell is filled.",
                        line);
        return {};
    }

    Result<> addRecord(const TableRow &row)
    {
        WEIR_TRY(m_maker.make(row, m_next));
        m_export.above.add(row.cells, m_next.key);
        ++m_uncounted;
        const bool isBare = m_maker.width() > 1 && m_next.key.find(' ') != std::string::npos
                            && usedWidth(row.cells) == 1;
        m_export.bareLine = isBare ? row.line : 0;
        if (m_last.line != 0)
            WEIR_TRY(m_visit(m_last));
        std::swap(m_last, m_next);
        m_notes.moveTo(m_last);
        return {};
    }

    TextReader &m_reader;
    TableLayout m_layout;
    std::vector<std::size_t> m_keyColumns;
    const RecordVisitor &m_visit;
    TableNotes m_notes;
    RecordMaker m_maker;
    Export m_export;
    std::vector<TableRow> m_held; ///< A footer or a title, unless a record follows.
    std::size_t m_titleRows = 0;  ///< How many of the last held rows may be a title.
    Record m_last;                ///< Waits, so that it can carry the notes on the file's end.
    Record m_next;
    std::int64_t m_uncounted = 0; ///< Records since the last footer that stated their number.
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
