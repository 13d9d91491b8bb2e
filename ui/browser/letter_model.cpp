#include "ui/browser/letter_model.h"

#include "ui/browser/columns.h"
#include "ui/theme/theme.h"
#include "ui/widgets/parts.h"

namespace weir::ui {

LetterModel::LetterModel()
{
    m_reader.setSingleShot(true);
    m_reader.callOnTimeout(this, &LetterModel::readWanted);
}

bool LetterModel::setLetters(const LetterSource &source, const std::vector<std::int64_t> &sequences,
                             const QStringList &columnIds)
{
    const bool keepsCells = source.queue == m_source.queue && columnIds == m_columnIds;
    if (keepsCells && sequences.size() >= m_sequences.size()
        && std::equal(m_sequences.begin(), m_sequences.end(), sequences.begin())) {
        if (sequences.size() > m_sequences.size()) {
            beginInsertRows({}, rowCount(), int(sequences.size()) - 1);
            m_sequences.insert(m_sequences.end(), sequences.begin() + rowCount(), sequences.end());
            endInsertRows();
        }
        return true;
    }
    beginResetModel();
    m_source = source;
    m_columnIds = columnIds;
    m_sequences = sequences;
    if (!keepsCells) {
        m_task.abandon();
        m_rows.clear();
    }
    endResetModel();
    return false;
}

void LetterModel::reread()
{
    ++m_generation;
    if (rowCount() > 0)
        emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
}

void LetterModel::readWanted()
{
    constexpr int reach = 100;
    constexpr std::size_t mostKept = 5000;
    if (m_task.isRunning() || m_wantedRow >= rowCount())
        return;
    const std::vector<std::int64_t> wanted(m_sequences.begin() + std::max(0, m_wantedRow - reach),
                                           m_sequences.begin()
                                               + std::min(rowCount(), m_wantedRow + reach));
    m_task.start([source = m_source, wanted, ids = m_columnIds](
                     const std::stop_token &) { return readCells(source, wanted, ids); },
                 [this, wanted, generation = m_generation](const Result<CellRows> &rows) {
                     if (m_rows.size() > mostKept)
                         m_rows.clear();
                     for (const std::int64_t sequence : wanted)
                         m_rows[sequence] = {{}, generation};
                     for (const auto &[sequence, cells] : rows.value_or(CellRows()))
                         m_rows[sequence].cells = cells;
                     if (rows)
                         emit cellsRead(*rows);
                     if (rowCount() > 0)
                         emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
                 });
}

int LetterModel::rowCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : int(m_sequences.size());
}

int LetterModel::columnCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : int(m_columnIds.size());
}

QVariant LetterModel::data(const QModelIndex &index, int role) const
{
    const QString id = m_columnIds.value(index.column());
    if (id == columns::state && !m_source.areActive && role == Qt::ForegroundRole)
        return color(Ink::Warning);
    if (index.isValid() && role == Qt::ToolTipRole)
        return plainToolTip(data(index, Qt::DisplayRole).toString());
    if (!index.isValid() || role != Qt::DisplayRole)
        return {};
    const std::int64_t sequence = m_sequences[index.row()];
    const auto row = m_rows.find(sequence);
    if (row == m_rows.end() || row->second.generation != m_generation) {
        m_wantedRow = index.row();
        m_reader.start();
    }
    if (id == columns::sequence)
        return QString::number(sequence);
    return row == m_rows.end() ? QString() : row->second.cells.value(index.column());
}

QVariant LetterModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole)
        return {};
    return columns::headingOf(m_columnIds.value(section));
}

} // namespace weir::ui
