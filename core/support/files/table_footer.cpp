#include "core/support/files/table_footer.h"

#include "core/support/files/byte_search.h"
#include "core/support/files/table_layout.h"
#include "core/support/text.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace weir::files {
namespace {

bool isFigure(const std::string &cell)
{
    return isBlank(cell) || amountIn(cell) || trimmed(cell) == "-";
}

/// Also with a unit, as in `12 EUR` or `EUR 12`.
std::optional<double> quantityIn(std::string_view cell)
{
    const std::size_t first = findByte(
        cell, [](unsigned char byte) { return (int(isDigit(byte)) | int(byte == '-')) != 0; });
    if (first == std::string_view::npos)
        return std::nullopt;
    if ((first > 1 && cell[first - 1] != ' ') || (first == 1 && cell[0] >= 'A'))
        return amountIn(cell);
    std::string_view figure = cell.substr(first, longestAmount);
    if (hasDigit(cell.substr(first + figure.size())))
        return std::nullopt;
    while (!figure.empty() && !isDigit(figure.back()))
        figure.remove_suffix(1);
    return amountIn(figure);
}

} // namespace

bool isClientRemark(const Row &row)
{
    if (usedWidth(row) != 1 || row.front().size() > 80)
        return false;
    const std::string_view text = trimmed(row.front());
    return (text.find(" row") != std::string_view::npos || text.starts_with("Completion time: "))
           && matches(text, R"(\(\d+ row(s|\(s\))?( affected)?\))"
                            R"(|\d+ row(s|\(s\))? (affected|selected|returned|in set)\b.*)"
                            R"(|Completion time: \d{4}-.*)");
}

std::optional<std::int64_t> statedCount(const Row &remark)
{
    std::string_view text = trimmed(remark.front());
    text.remove_prefix(text.starts_with('(') ? 1 : 0);
    std::int64_t count = 0;
    const std::from_chars_result read =
        std::from_chars(text.data(), text.data() + text.size(), count);
    return read.ec == std::errc() ? std::optional(count) : std::nullopt;
}

bool isUnderline(const Row &row)
{
    const std::string text = joined(row, "");
    return text.size() > row.size() && text.find_first_not_of("-=+: ") == std::string::npos;
}

std::size_t labelPlace(const Row &row)
{
    return std::size_t(std::ranges::find_if_not(row, isFigure) - row.begin());
}

SummaryLabel summaryLabelOf(std::string_view cell)
{
    constexpr std::size_t longestLabel = 60;
    if (cell.size() > longestLabel)
        return SummaryLabel::None;
    std::string label = caseFolded(trimmed(cell));
    label.erase(label.find_last_not_of(": ") + 1);
    const auto isOneOf = [&](std::initializer_list<std::string_view> words) {
        return std::ranges::find(words, label) != words.end();
    };
    if (isOneOf({"total",         "totals",        "grand total", "subtotal",       "sum",
                 "summe",         "gesamt",        "gesamtsumme", "gesamtergebnis", "totaal",
                 "totale",        "totalt",        "summa",       "suma",           "razem",
                 "total général", "total general", "итого",       "合計",           "合计",
                 "总计"}))
        return SummaryLabel::Total;
    if (label.starts_with("total ") || label.ends_with(" total") || label.ends_with(" totals"))
        return SummaryLabel::LikeTotal;
    if (isOneOf({"count", "row count", "record count", "rows", "records"}))
        return SummaryLabel::Count;
    return isOneOf({"average", "avg", "mean", "median", "min", "max", "all", "overall"})
               ? SummaryLabel::Statistic
               : SummaryLabel::None;
}

SummaryLabel summaryLabelOf(const Row &row)
{
    const std::size_t place = labelPlace(row);
    return place < row.size() ? summaryLabelOf(row[place]) : SummaryLabel::None;
}

bool hasOnlyFigures(const Row &row)
{
    return std::all_of(row.begin() + std::ptrdiff_t(std::min(labelPlace(row) + 1, row.size())),
                       row.end(),
                       [](const std::string &cell) { return isFiller(cell) || amountIn(cell); });
}

void RowsAbove::add(const Row &row, std::string_view key)
{
    m_columns.resize(std::max(m_columns.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
        if (const std::optional<double> amount = quantityIn(row[column])) {
            m_columns[column].sum += *amount;
            ++m_columns[column].numbers;
        }
    }
    m_hasWordKey = m_hasWordKey || !hasDigit(key);
    ++m_rows;
}

bool RowsAbove::lacksNumber(const Row &row) const
{
    for (std::size_t column = 0; column < std::min(row.size(), m_columns.size()); ++column) {
        if (m_columns[column].numbers == m_rows && !hasDigit(row[column]) && !isFiller(row[column]))
            return true;
    }
    return false;
}

bool RowsAbove::isUnlikeKeys(std::string_view cell) const
{
    return m_rows > 0 && !m_hasWordKey && !hasDigit(cell);
}

bool RowsAbove::agrees(const Row &row, std::size_t column, SummaryLabel label) const
{
    const double amount = quantityIn(row[column]).value_or(0);
    const auto isNear = [&](double value) {
        return std::abs(amount - value) < std::abs(amount) * 1e-9;
    };
    if (label == SummaryLabel::Count)
        return isNear(double(m_rows));
    // Zero, or the same number as in a single row above, proves nothing.
    if (m_rows < 2 || column >= m_columns.size() || m_columns[column].numbers == 0)
        return false;
    const auto &[sum, numbers] = m_columns[column];
    return isNear(sum) || (label == SummaryLabel::Statistic && isNear(sum / double(numbers)));
}

// Under a snapshot, to skip a record is to delete it. So wording alone never makes a footer.
RowsAbove::Verdict RowsAbove::judge(const Row &row, const std::vector<std::size_t> &keyPlaces,
                                    bool inFooter) const
{
    const SummaryLabel label = summaryLabelOf(row);
    const std::size_t start = labelPlace(row);
    if (start == row.size())
        return Verdict::Record;
    const bool isPlain = hasOnlyFigures(row);
    const bool isPlainTotal = isPlain && label >= SummaryLabel::LikeTotal;
    bool isUnlike = isUnlikeKeys(row[start]);
    bool addsUp = false;
    for (std::size_t place = 0; place < row.size(); ++place) {
        if (place == start || isFiller(row[place]))
            continue;
        const bool isSum = place > start && agrees(row, place, label);
        if (std::ranges::count(keyPlaces, place) == 0)
            addsUp = addsUp || isSum;
        else if (isSum && isPlainTotal) // The keys were added up too.
            isUnlike = false;
        else
            return Verdict::Record;
    }
    if (label == SummaryLabel::None)
        return !isUnlike ? Verdict::Record : addsUp ? Verdict::Doubtful : Verdict::Odd;
    if (label == SummaryLabel::Count && isPlain && hasAmount(row) && (inFooter || isUnlike))
        return addsUp ? Verdict::Footer : Verdict::WrongFooter;
    if ((addsUp && (isUnlike || isPlainTotal)) || (inFooter && (isUnlike || isPlain)))
        return Verdict::Footer;
    const bool saysTotal = isPlain && label == SummaryLabel::Total;
    if (saysTotal && isUnlike)
        return Verdict::WrongFooter;
    return addsUp || isUnlike || saysTotal ? Verdict::Doubtful : Verdict::Odd;
}

} // namespace weir::files
