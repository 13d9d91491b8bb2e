#include "core/support/files/table_footer.h"

#include "core/support/files/table_layout.h"
#include "core/support/text.h"

#include <algorithm>
#include <cmath>

namespace weir::files {
namespace {

bool isFigure(const std::string &cell)
{
    return isBlank(cell) || trimmed(cell) == "-" || amountIn(cell);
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

bool isUnderline(const Row &row)
{
    const std::string text = joined(row, "");
    return text.size() > row.size() && text.find_first_not_of("-=+: ") == std::string::npos;
}

std::size_t labelPlace(const Row &row)
{
    return std::size_t(std::ranges::find_if_not(row, isFigure) - row.begin());
}

SummaryLabel summaryLabelOf(const Row &row)
{
    constexpr std::size_t longestLabel = 60;
    const auto first = std::ranges::find_if_not(row, isFigure);
    if (first == row.end() || first->size() > longestLabel
        || !std::all_of(first + 1, row.end(), isFigure))
        return SummaryLabel::None;
    std::string label = caseFolded(trimmed(*first));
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
    return isOneOf({"average", "mean", "count", "min", "max"}) ? SummaryLabel::Statistic
                                                               : SummaryLabel::None;
}

void ColumnSums::add(const Row &row)
{
    m_sums.resize(std::max(m_sums.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column)
        m_sums[column] += amountIn(row[column]).value_or(0);
    ++m_rows;
}

bool ColumnSums::isSum(const Row &row, std::size_t column) const
{
    // Zero, or the same number as in a single row above, proves nothing.
    if (m_rows < 2 || column >= std::min(row.size(), m_sums.size()))
        return false;
    const double amount = amountIn(row[column]).value_or(0);
    return std::abs(amount - m_sums[column]) < std::abs(amount) * 1e-9;
}

} // namespace weir::files
