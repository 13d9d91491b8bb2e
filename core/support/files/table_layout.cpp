#include "core/support/files/table_layout.h"

#include "core/support/files/byte_search.h"
#include "core/support/files/key_field.h"
#include "core/support/files/table_footer.h"
#include "core/support/json/pointer.h"
#include "core/support/text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <span>

namespace weir::files {
namespace {

constexpr std::size_t layoutSampleBytes = 256 << 10;
/// How many lines may stand above a table's header.
constexpr std::size_t maxTitleLines = 50;
/// How many of them may be as wide as the header. More look like a table with other columns.
constexpr std::ptrdiff_t maxWideTitles = 3;

/// The row that starts in each of the first lines, for one separator.
struct TopRows
{
    std::string separator;
    std::vector<Row> rows;

    TableLayout withHeader(std::size_t index) const
    {
        TableLayout layout{separator, std::int64_t(index) + 1, rows[index]};
        std::ranges::copy_if(std::span(rows).first(index), std::back_inserter(layout.titles),
                             filledCells);
        return layout;
    }
};

/// The row that `text` starts with, trimmed; empty if it does not parse.
Row firstRow(std::string_view text, const std::string &separator)
{
    RowParser parser(separator);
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

TopRows topRows(std::string_view text, const std::string &separator)
{
    TopRows top{separator};
    while (top.rows.size() <= maxTitleLines && !text.empty()) {
        text.remove_prefix(text.starts_with("\uFEFF") ? 3 : 0);
        top.rows.push_back(firstRow(text, separator));
        text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
    }
    return top;
}

Result<Row> separatorsToTry(TextReader &reader, std::string_view sample, const std::string &given)
{
    if (given == "tab" || given == "\\t")
        return Row{"\t"};
    if (given.find_first_of("\"\r\n") != std::string::npos || !isUtf8(given))
        return fail(ErrorKind::BadInput, "A separator cannot hold a quote or a line end.");
    if (!given.empty())
        return Row{given};
    Row separators{",", ";", "\t", "|"};
    if (caseFolded(reader.name()).ends_with(".tsv")) // Decides for a table of one column.
        std::swap(separators[0], separators[2]);
    if (matches(sample.substr(0, 6), "sep=[ !#-~]\n")) // Excel's hint.
        separators.emplace_back(sample.substr(4, 1));
    return separators;
}

bool namesKey(const Row &row, const Row &keyFields)
{
    return std::ranges::all_of(
        keyFields, [&](const std::string &field) { return findColumn(row, field).has_value(); });
}

/// Looks among the rows that are wider than all above them since the last empty line. Any other
/// row is more likely data, even if one of its cells happens to read like the key's name.
std::optional<TableLayout> headerByKey(const std::vector<TopRows> &tops, const Row &keyFields)
{
    std::optional<TableLayout> best;
    std::map<std::string, std::size_t> widest;
    for (std::size_t index = 0; index < tops.front().rows.size(); ++index) {
        for (const TopRows &top : tops) {
            const std::size_t width = filledCells(top.rows[index]);
            const std::size_t bestWidth = best ? filledCells(best->names) : 0;
            std::size_t &above = widest[top.separator];
            // A lone cell that names the key may be a title, so a wider header below it wins.
            const bool mayReplace =
                !best || best->headerLine == std::int64_t(index) + 1 || bestWidth == 1;
            if (width > above && width > bestWidth && mayReplace
                && namesKey(top.rows[index], keyFields))
                best = top.withHeader(index);
            above = width == 0 ? 0 : std::max(width, above);
        }
    }
    return best;
}

/// Whether the row has a word in that column, and most rows below it have digits.
bool headsDigits(std::span<const Row> rows, std::size_t index, std::size_t column)
{
    const auto hasDigits = [&](const Row &row) {
        return column < row.size() && hasDigit(row[column]);
    };
    const std::span<const Row> below = rows.subspan(index + 1);
    const auto isWide = [](const Row &row) { return filledCells(row) > 1 && !isUnderline(row); };
    // In the rows above, but for the first, digits would be those of records.
    return !isFiller(rows[index][column])
           && std::ranges::none_of(rows.first(index + 1).subspan(index > 0 ? 1 : 0), hasDigits)
           && 2 * std::ranges::count_if(below, hasDigits) > std::ranges::count_if(below, isWide);
}

/// For titles such as `Report,Stock`, which are no narrower than the header.
std::optional<TableLayout> headerBelowWideTitle(const std::vector<TopRows> &tops,
                                                const Row &keyFields)
{
    for (std::size_t index = 0; index + 1 < tops.front().rows.size(); ++index) {
        for (const TopRows &top : tops) {
            const Row &row = top.rows[index];
            const auto isWide = [&](const Row &title) {
                return filledCells(title) >= filledCells(row);
            };
            if (filledCells(row) > 1 && namesKey(row, keyFields) && !hasAmount(row)
                && std::ranges::count_if(std::span(top.rows).first(index), isWide)
                       <= maxWideTitles) {
                TableLayout layout = top.withHeader(index);
                layout.isDoubtful = std::ranges::any_of(layout.titles, isWide);
                for (std::size_t column = 0; column < row.size(); ++column)
                    layout.isDoubtful = layout.isDoubtful && !headsDigits(top.rows, index, column);
                return layout;
            }
        }
    }
    return std::nullopt;
}

/// How many rows have the most usual number of cells above one, and that number.
std::pair<std::size_t, std::size_t> usualShape(const TopRows &top)
{
    std::map<std::size_t, std::size_t> counts;
    std::pair<std::size_t, std::size_t> usual{0, 1};
    for (const Row &row : top.rows) {
        if (row.size() > 1)
            usual = std::max(usual, {++counts[row.size()], row.size()});
    }
    return usual;
}

/// Whether the first row is all words, above a column that is mostly numbers.
bool headsAmounts(std::span<const Row> rows)
{
    if (rows.size() < 2 || hasAmount(rows[0]) || isUnderline(rows[0])
        || filledCells(rows[0]) < usedWidth(rows[1]))
        return false;
    for (std::size_t column = 0; column < usedWidth(rows[1]); ++column) {
        const auto isAmount = [&](const Row &row) {
            return column < row.size() && amountIn(row[column]);
        };
        if (isAmount(rows[1]) && 2 * std::ranges::count_if(rows, isAmount) >= std::ssize(rows) - 1)
            return true;
    }
    return false;
}

/// A title may name the key too, as `Sorted by,id` and `ID,4711` do. So may a record, which is why
/// only the very next row can take its place.
TableLayout belowTitleWithKey(const std::vector<TopRows> &tops, TableLayout upper,
                              const Row &keyFields)
{
    for (const TopRows &top : tops) {
        const auto next =
            std::find_if(top.rows.begin() + upper.headerLine, top.rows.end(), filledCells);
        if (next == top.rows.end() || !namesKey(*next, keyFields) || hasAmount(*next)
            || filledCells(*next) < std::max<std::size_t>(2, filledCells(upper.names))
            || std::ranges::is_permutation(*next, upper.names))
            continue;
        const std::size_t column = findColumn(*next, keyFields.front()).value_or(0);
        const std::span<const Row> rows(next, top.rows.end());
        if (headsDigits(rows, 0, column)
            || (hasAmount(upper.names) && filledCells(upper.names) == 2
                && std::ranges::none_of(*next, isFiller))
            || (headsAmounts(rows) && column < findColumn(upper.names, keyFields.front())))
            return top.withHeader(std::size_t(next - top.rows.begin()));
    }
    return upper;
}

std::optional<TableLayout> headerByShape(const std::vector<TopRows> &tops)
{
    const TopRows &top = *std::ranges::max_element(tops, {}, usualShape);
    const std::size_t cells = usualShape(top).second;
    std::size_t width = 1;
    for (const Row &row : top.rows)
        width = std::max(width, row.size() == cells ? usedWidth(row) : 0);
    const auto spans = [&](const Row &row) { return usedWidth(row) >= width; };
    auto header = std::ranges::find_if(top.rows, spans);
    if (header == top.rows.end())
        return std::nullopt;
    if (headsAmounts({header + 1, top.rows.end()}) && spans(header[1]))
        ++header;
    return top.withHeader(std::size_t(header - top.rows.begin()));
}

} // namespace

Result<TableLayout> findTableLayout(TextReader &reader, const RecordOptions &options)
{
    WEIR_ASSIGN(const std::string_view sample, reader.lookAhead(layoutSampleBytes));
    WEIR_ASSIGN(const Row separators,
                separatorsToTry(reader, sample, reader.isSheet() ? "," : options.separator));
    std::vector<TopRows> tops;
    for (const std::string &separator : separators)
        tops.push_back(topRows(sample, separator));

    const Row &keyFields = options.keyFields;
    std::optional<TableLayout> layout;
    // Any row with an empty first cell would pass for a header with a column of labels.
    if (std::ranges::any_of(keyFields,
                            [](const std::string &field) { return field != labelColumn; })) {
        layout = headerByKey(tops, keyFields);
        const std::optional<TableLayout> first = headerBelowWideTitle(tops, keyFields);
        // The header that stands out may be that of a second export.
        if (!layout
            || (first && first->headerLine < layout->headerLine
                && std::ranges::is_permutation(first->names, layout->names)))
            layout = first;
        if (layout)
            layout = belowTitleWithKey(tops, *layout, keyFields);
    }
    layout = layout ? layout : headerByShape(tops);
    if (!layout)
        return errorAt(reader.path(), 1, "no header row was found; check the quotes at the top.");
    return std::move(*layout);
}

std::optional<std::size_t> findColumn(const Row &names, const std::string &keyField)
{
    if (const std::optional<std::size_t> column = findKeyField(names, keyField))
        return column;
    if (keyField == labelColumn && !names.empty() && names.front().empty())
        return 0;
    const std::optional<json::Pointer> steps = json::parsePointer(keyField);
    return steps && steps->size() == 1 && !isBlank(steps->front())
               ? findKeyField(names, steps->front())
               : std::nullopt;
}

bool isBlank(const std::string &cell)
{
    return cell.empty() || (cell.front() <= ' ' && trimmed(cell).empty());
}

bool isFiller(const std::string &cell)
{
    const std::string_view text = trimmed(cell);
    return text.empty()
           || std::ranges::any_of(std::array{"-", "null", "\\N", "n/a", "na", "nan", "none", "all"},
                                  [&](std::string_view word) {
                                      return word.size() == text.size()
                                             && equalIgnoringCase(word, text);
                                  });
}

bool hasDigit(std::string_view cell)
{
    return findByte(cell, [](unsigned char byte) { return isDigit(byte); })
           != std::string_view::npos;
}

bool hasAmount(const Row &row)
{
    return std::ranges::any_of(row,
                               [](const std::string &cell) { return amountIn(cell).has_value(); });
}

std::size_t filledCells(const Row &row)
{
    return row.size() - std::size_t(std::ranges::count_if(row, isBlank));
}

std::size_t usedWidth(const Row &row)
{
    return std::size_t(row.rend() - std::find_if_not(row.rbegin(), row.rend(), isBlank));
}

std::optional<double> amountIn(std::string_view cell)
{
    if (cell.empty() || cell.size() > longestAmount)
        return std::nullopt;
    if (cell.front() <= ' ' || cell.back() <= ' ')
        cell = trimmed(cell);
    std::array<char, longestAmount> digits{};
    char *end = digits.data();
    char *point = nullptr; // Only the last mark can be one.
    for (std::size_t i = 0; i < cell.size(); ++i) {
        if (isDigit(cell[i]) || cell[i] == '-')
            *end++ = cell[i];
        else if (cell[i] == '.' || cell[i] == ',')
            point = cell[i] == ',' && cell.size() - i == 4 ? nullptr : end;
        else if (std::string_view("' +%$€£\u00A0").find(cell[i]) == std::string_view::npos)
            return std::nullopt;
    }
    if (point) {
        std::copy_backward(point, end, end + 1);
        *point = '.';
        ++end;
    }
    double amount = 0;
    const std::from_chars_result read = std::from_chars(digits.data(), end, amount);
    return read.ec == std::errc() && read.ptr == end ? std::optional(amount) : std::nullopt;
}

} // namespace weir::files
