#pragma once

#include "core/support/files/row_parser.h"

#include <cstdint>

namespace weir::files {

/// Whether a database's client wrote the row about its result, such as `(2 rows affected)`.
bool isClientRemark(const Row &row);
/// Whether the row only underlines a header.
bool isUnderline(const Row &row);

/// The first cell that is neither empty nor a number; the row's size if there is none.
std::size_t labelPlace(const Row &row);

/// What that cell says of a row that otherwise holds only numbers.
enum class SummaryLabel {
    None,
    Statistic, ///< Such as `Average`, which may follow a total.
    LikeTotal, ///< Such as `Total stock`, but also `Total Recall`.
    Total,
};
SummaryLabel summaryLabelOf(const Row &row);

/// Adds up each column, to tell a row of totals from a record that is called Total.
class ColumnSums
{
public:
    void add(const Row &row);
    bool isSum(const Row &row, std::size_t column) const;

private:
    std::vector<double> m_sums;
    std::int64_t m_rows = 0;
};

} // namespace weir::files
