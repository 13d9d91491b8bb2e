#include "ui/browser/letter_selection.h"

namespace weir::ui {

LetterSelection::LetterSelection(LetterModel &model, QObject *parent)
    : QItemSelectionModel(&model, parent), m_model(model)
{}

LetterSelection::Runs LetterSelection::runsOf(const std::vector<std::int64_t> &sequences) const
{
    const std::vector<std::int64_t> &all = m_model.sequences();
    Runs runs;
    auto wanted = sequences.begin();
    for (int row = 0; row < std::ssize(all) && wanted != sequences.end(); ++row) {
        while (wanted != sequences.end() && *wanted < all[row])
            ++wanted;
        if (wanted == sequences.end() || *wanted != all[row])
            continue;
        if (runs.empty() || runs.back().last != row - 1)
            runs.push_back({row, row});
        runs.back().last = row;
    }
    return runs;
}

void LetterSelection::selectRuns(const Runs &runs)
{
    constexpr std::size_t mostRanges = 100;
    m_outOfView.clear();
    QItemSelection shown;
    for (const Run run : runs) {
        if (runs.size() > mostRanges
            && (run.last < m_nearView.first || run.first > m_nearView.last))
            m_outOfView.push_back(run);
        else
            shown.select(m_model.index(run.first, 0),
                         m_model.index(run.last, m_model.columnCount() - 1));
    }
    QItemSelectionModel::select(shown, ClearAndSelect);
}

void LetterSelection::setRowsInView(Run rows)
{
    constexpr int margin = 30;
    if (rows.first >= m_nearView.first && rows.last <= m_nearView.last)
        return;
    m_nearView = {rows.first - margin, rows.last + margin};
    if (!m_outOfView.empty())
        selectRuns(allRuns());
}

LetterSelection::Runs LetterSelection::allRuns() const
{
    Runs all = m_outOfView;
    for (const QItemSelectionRange &range : selection()) {
        if (range.isValid())
            all.push_back({range.top(), range.bottom()});
    }
    const auto shown = all.begin() + std::ssize(m_outOfView);
    std::ranges::sort(shown, all.end(), {}, &Run::first);
    std::ranges::inplace_merge(all, shown, {}, &Run::first);
    Runs apart;
    apart.reserve(all.size());
    for (const Run run : all) {
        if (apart.empty() || apart.back().last + 1 < run.first)
            apart.push_back(run);
        apart.back().last = std::max(apart.back().last, run.last);
    }
    return apart;
}

qsizetype LetterSelection::count() const
{
    qsizetype count = 0;
    for (const Run run : allRuns())
        count += run.last - run.first + 1;
    return count;
}

std::vector<std::int64_t> LetterSelection::sequences() const
{
    const std::vector<std::int64_t> &all = m_model.sequences();
    std::vector<std::int64_t> sequences;
    for (const Run run : allRuns())
        sequences.insert(sequences.end(), all.begin() + run.first, all.begin() + run.last + 1);
    return sequences;
}

void LetterSelection::select(const QItemSelection &selection, SelectionFlags command)
{
    const bool dropsUnseen = command.testFlag(Clear) && !m_outOfView.empty();
    if (dropsUnseen)
        m_outOfView.clear();
    QItemSelectionModel::select(selection, command);
    if (dropsUnseen) // Qt says nothing if its own part has stayed the same.
        emit selectionChanged({}, {});
}

void LetterSelection::reset()
{
    m_outOfView.clear();
    QItemSelectionModel::reset();
}

} // namespace weir::ui
