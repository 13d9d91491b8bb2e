#include "ui/pages/dead_letters/letter_model.h"

#include "ui/theme/figures.h"
#include "ui/theme/theme.h"

namespace weir::ui {
namespace {

using deadletters::Summary;

QString stateOf(const Summary &letter)
{
    QStringList words;
    if (letter.isSuperseded)
        words << LetterModel::tr("Superseded");
    if (letter.isDeferred)
        words << LetterModel::tr("Deferred");
    if (letter.replays > 0)
        words << LetterModel::tr("Replayed %1×").arg(letter.replays);
    return words.join(", ");
}

QString textOf(const Summary &letter, int column)
{
    switch (column) {
    case LetterModel::Enqueued:
        return timeText(letter.enqueued, "MM-dd HH:mm:ss");
    case LetterModel::Name:
        return qt(letter.name);
    case LetterModel::State:
        return stateOf(letter);
    case LetterModel::Reason:
        return qt(letter.reason);
    default:
        return qt(letter.description);
    }
}

} // namespace

LetterModel::LetterModel()
{
    m_reader.setSingleShot(true);
    m_reader.callOnTimeout(this, &LetterModel::readWanted);
}

bool LetterModel::setLetters(const LetterSource &source, const std::vector<std::int64_t> &sequences)
{
    const bool isSameQueue = source.queue == m_source.queue;
    if (isSameQueue && sequences.size() >= m_sequences.size()
        && std::equal(m_sequences.begin(), m_sequences.end(), sequences.begin())) {
        if (sequences.size() > m_sequences.size()) {
            beginInsertRows({}, rowCount(), int(sequences.size()) - 1);
            m_sequences = sequences;
            endInsertRows();
        }
        return true;
    }
    beginResetModel();
    m_source = source;
    m_sequences = sequences;
    if (!isSameQueue) {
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
        emit dataChanged(index(0, 0), index(rowCount() - 1, ColumnCount - 1));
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
    m_task.start(
        [source = m_source, wanted](const std::stop_token &) -> Result<std::vector<Summary>> {
            WEIR_ASSIGN(const deadletters::Cache cache, source.cache());
            // Damaged dedupe state must not hide the letters; a preview reports it.
            return summarize(cache, source.supersession().value_or(deadletters::Supersession()),
                             wanted);
        },
        [this, wanted, generation = m_generation](const Result<std::vector<Summary>> &summaries) {
            if (m_rows.size() > mostKept)
                m_rows.clear();
            for (const std::int64_t sequence : wanted)
                m_rows[sequence] = {std::nullopt, generation};
            for (const Summary &summary : summaries.value_or(std::vector<Summary>()))
                m_rows[summary.sequence].summary = summary;
            if (rowCount() > 0)
                emit dataChanged(index(0, 0), index(rowCount() - 1, ColumnCount - 1));
        });
}

int LetterModel::rowCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : int(m_sequences.size());
}

int LetterModel::columnCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant LetterModel::data(const QModelIndex &index, int role) const
{
    if (index.column() == State && role == Qt::ForegroundRole)
        return color(Ink::Warning);
    if (!index.isValid() || role != Qt::DisplayRole)
        return {};
    const std::int64_t sequence = m_sequences[index.row()];
    const auto row = m_rows.find(sequence);
    if (row == m_rows.end() || row->second.generation != m_generation) {
        m_wantedRow = index.row();
        m_reader.start();
    }
    if (index.column() == Sequence)
        return QString::number(sequence);
    return row != m_rows.end() && row->second.summary ? textOf(*row->second.summary, index.column())
                                                      : QString();
}

QVariant LetterModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole)
        return {};
    return QStringList{tr("Sequence"), tr("Enqueued, %1").arg(zoneName()),
                       tr("Message"),  tr("State"),
                       tr("Reason"),   tr("Description")}
        .value(section);
}

} // namespace weir::ui
