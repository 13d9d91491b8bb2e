#pragma once

#include "ui/browser/letter_model.h"

#include <QItemSelectionModel>

namespace weir::ui {

/// Which rows of a LetterModel are selected.
///
/// Qt goes through all ranges of a selection for each cell that it paints, and what a filter found
/// among a million rows may be 100,000 ranges. Of such a selection it gets only the rows in view.
class LetterSelection : public QItemSelectionModel
{
public:
    struct Run
    {
        int first = 0;
        int last = -1;
    };
    using Runs = std::vector<Run>;

    LetterSelection(LetterModel &model, QObject *parent);

    /// Of those among these rising numbers that have a row.
    Runs runsOf(const std::vector<std::int64_t> &sequences) const;
    void selectRuns(const Runs &runs);
    void setRowsInView(Run rows);

    qsizetype count() const;
    /// Rising.
    std::vector<std::int64_t> sequences() const;

    using QItemSelectionModel::select;
    void select(const QItemSelection &selection, SelectionFlags command) override;
    void reset() override;

private:
    /// Rising, and apart from each other.
    Runs allRuns() const;

    const LetterModel &m_model;
    Runs m_outOfView;
    Run m_nearView;
};

} // namespace weir::ui
