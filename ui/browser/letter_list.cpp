#include "ui/browser/letter_list.h"

#include "ui/browser/columns.h"
#include "ui/browser/letter_selection.h"
#include "ui/widgets/table.h"

#include <QHeaderView>
#include <QScopedValueRollback>
#include <QScrollBar>

namespace weir::ui {

LetterList::LetterList(bool areActive)
    : Card({}), m_table(new Table(areActive ? tr("Messages") : tr("Dead letters"), &m_model)),
      m_selection(new LetterSelection(m_model, this))
{
    m_table->setSelectionModel(m_selection);
    m_table->setSelectionMode(QAbstractItemView::ExtendedSelection);
    // With the table's own, the header would ask each row whether it is selected.
    m_table->horizontalHeader()->setSelectionModel(new QItemSelectionModel(&m_model, this));
    m_table->horizontalHeader()->setSectionsClickable(false);
    m_table->packRows();
    addContent(m_table);
    const auto report = [this] {
        if (m_isUpdating)
            return;
        m_selectsAll = false;
        m_isOperatorsSelection = true;
        m_origin.reset();
        emit selectionChanged();
    };
    connect(m_selection, &QItemSelectionModel::selectionChanged, this, report);
    connect(m_selection, &QItemSelectionModel::currentRowChanged, this, report);
    connect(m_table, &Table::clicked, this, [this] { // Also on the row that was selected already.
        if (!std::exchange(m_isOperatorsSelection, true))
            emit selectionChanged();
    });
    const QScrollBar *bar = m_table->verticalScrollBar();
    connect(bar, &QScrollBar::valueChanged, this, &LetterList::followScrolling);
    connect(bar, &QScrollBar::rangeChanged, this, &LetterList::followScrolling);
    connect(&m_model, &LetterModel::cellsRead, this, &LetterList::fitColumns);
}

// Most dead letters have no state to speak of and most messages no session, and long names need
// that column's room.
void LetterList::fitColumns(const CellRows &rows)
{
    const auto widestIn = [&](const char *id) {
        const qsizetype column = m_columnIds.indexOf(QString(id));
        int widest = 0;
        for (const auto &row : rows)
            widest = std::max(widest,
                              m_table->fontMetrics().horizontalAdvance(row.second.value(column)));
        return widest;
    };
    const bool areActive = m_source.areActive;
    if (areActive) {
        m_hasSessions = m_hasSessions || widestIn(columns::session) > 0;
        setColumnIdle(columns::session, !m_hasSessions);
    } else {
        m_hasStates = m_hasStates || widestIn(columns::state) > 0;
        setColumnIdle(columns::state, !m_hasStates);
    }
    if (m_hasStates)
        return;
    constexpr int padding = 24;
    const int mostWidth = areActive ? 420 : 220;
    for (const char *id : {columns::label, areActive ? columns::state : columns::reason}) {
        const qsizetype column = m_columnIds.indexOf(QString(id));
        const int width = std::min(widestIn(id) + padding, mostWidth);
        // Only for a longer text than before, so that the operator's own width stands.
        if (column >= 0 && width > m_fittedWidths.value(id, columns::widthOf(id, areActive))) {
            m_fittedWidths[id] = width;
            m_table->setColumnWidth(int(column), width);
        }
    }
}

int LetterList::rowAtOrAfter(std::int64_t sequence) const
{
    const std::vector<std::int64_t> &all = m_model.sequences();
    return std::min(int(std::ranges::lower_bound(all, sequence) - all.begin()),
                    m_model.rowCount() - 1);
}

void LetterList::showLetters(const LetterSource &source, const std::vector<std::int64_t> &sequences)
{
    const bool isSameQueue = source.queue == m_source.queue;
    m_source = source;
    if (!isSameQueue)
        m_columnIds = columns::chosenFor(source);
    const bool hasNewColumns = m_columnIds != m_model.columnIds();
    const bool hadRows = isSameQueue && shownCount() > 0;
    m_selectsAll = m_selectsAll && isSameQueue;
    const std::vector<std::int64_t> before =
        hadRows && !m_selectsAll ? selected() : std::vector<std::int64_t>();
    const std::optional<std::int64_t> currentBefore = hadRows ? current() : std::nullopt;
    const std::int64_t top = hadRows ? m_model.sequences()[std::max(0, m_table->rowAt(0))] : 0;

    m_isUpdating = true;
    const bool onlyGrew = m_model.setLetters(source, sequences, m_columnIds);
    for (int column = 0; column < m_columnIds.size(); ++column) {
        const QString &id = m_columnIds[column];
        if (hasNewColumns)
            m_table->showColumn(column);
        if (hasNewColumns || (!isSameQueue && m_fittedWidths.contains(id)))
            m_table->setColumnWidth(column, columns::widthOf(id, source.areActive));
    }
    if (hasNewColumns || !isSameQueue) {
        m_fittedWidths.clear();
        m_hasStates = m_hasSessions = false;
    }
    if (!sequences.empty() && (!onlyGrew || !hadRows || m_selectsAll)) {
        m_table->setAutoScroll(false);
        select(before, currentBefore);
        m_table->setAutoScroll(true);
        if (!onlyGrew)
            m_table->scrollTo(current() == currentBefore ? m_model.index(rowAtOrAfter(top), 0)
                                                         : m_table->currentIndex(),
                              QAbstractItemView::PositionAtTop);
    }
    m_isUpdating = false;
    followScrolling();
    emit selectionChanged();
}

void LetterList::showChosenColumns()
{
    m_columnIds = columns::chosenFor(m_source);
    showLetters(m_source, m_model.sequences());
}

void LetterList::setColumnIdle(const char *id, bool isIdle)
{
    if (const qsizetype column = m_columnIds.indexOf(QString(id)); column >= 0)
        m_table->setColumnHidden(int(column), isIdle && m_columnIds.size() > 1);
}

void LetterList::select(const std::vector<std::int64_t> &sequences,
                        std::optional<std::int64_t> current)
{
    const std::vector<std::int64_t> &all = m_model.sequences();
    const LetterSelection::Runs runs = m_selectsAll
                                           ? LetterSelection::Runs{{0, m_model.rowCount() - 1}}
                                           : m_selection->runsOf(sequences);
    if (m_selectsAll && m_origin && std::ranges::binary_search(all, *m_origin))
        current = m_origin;
    m_isOperatorsSelection = m_isOperatorsSelection && !runs.empty();
    const bool keepsCurrent = current && std::ranges::binary_search(all, *current);
    const int row = keepsCurrent ? rowAtOrAfter(*current) : runs.empty() ? 0 : runs.front().first;
    m_selection->setCurrentIndex(m_model.index(row, 0), QItemSelectionModel::NoUpdate);
    m_selection->selectRuns(runs.empty() ? LetterSelection::Runs{{row, row}} : runs);
}

void LetterList::followScrolling()
{
    if (m_isUpdating)
        return;
    const QScopedValueRollback updating(m_isUpdating, true);
    const int top = std::max(0, m_table->rowAt(0));
    const int rows =
        m_table->viewport()->height() / m_table->verticalHeader()->defaultSectionSize();
    m_selection->setRowsInView({top, top + rows + 1});
}

void LetterList::selectAll()
{
    m_selectsAll = true;
    showLetters(m_source, m_model.sequences());
    m_table->scrollTo(m_table->currentIndex());
}

qsizetype LetterList::selectedCount() const
{
    return m_selection->count();
}

std::vector<std::int64_t> LetterList::selected() const
{
    return m_selection->sequences();
}

std::optional<std::int64_t> LetterList::current() const
{
    const QModelIndex index = m_table->currentIndex();
    return index.isValid() ? std::optional(m_model.sequences()[index.row()]) : std::nullopt;
}

} // namespace weir::ui
