#pragma once

#include "core/support/files/row_parser.h"

#include <cstdint>

namespace weir::files {

/// Whether a database's client wrote the row about its result, such as `(2 rows affected)`.
bool isClientRemark(const Row &row);
/// The number of rows that such a remark states.
std::optional<std::int64_t> statedCount(const Row &remark);
/// Whether the row only underlines a header.
bool isUnderline(const Row &row);

/// The first cell that is neither empty nor a number; the row's size if there is none.
std::size_t labelPlace(const Row &row);

/// What that cell says of the row.
enum class SummaryLabel {
    None,
    Count,
    Statistic, ///< Such as `Average`, or the `All` of pandas.
    LikeTotal, ///< Such as `Total stock`, but also `Total Recall`.
    Total,
};
SummaryLabel summaryLabelOf(std::string_view cell);
SummaryLabel summaryLabelOf(const Row &row);
/// Whether that cell is the only one with a word.
bool hasOnlyFigures(const Row &row);

/// What the records below one header have in common, to tell a footer or a header from them.
class RowsAbove
{
public:
    enum class Verdict {
        Record,
        Odd,      ///< Probably a record.
        Doubtful, ///< As likely a footer.
        Footer,
        WrongFooter, ///< Its figures are not those of the rows above.
    };

    void add(const Row &row, std::string_view key);
    std::int64_t count() const { return m_rows; }
    /// Whether the row has a word where all of them have a number.
    bool lacksNumber(const Row &row) const;
    /// For a row that no plain record follows. `keyPlaces` are its cells that hold the key.
    Verdict judge(const Row &row, const std::vector<std::size_t> &keyPlaces, bool inFooter) const;
    /// Whether all their keys have a digit, and this cell has none.
    bool isUnlikeKeys(std::string_view cell) const;

private:
    struct Column
    {
        double sum = 0;
        std::int64_t numbers = 0;
    };

    bool agrees(const Row &row, std::size_t column, SummaryLabel label) const;

    std::vector<Column> m_columns;
    std::int64_t m_rows = 0;
    bool m_hasWordKey = false;
};

} // namespace weir::files
