#include "ui/pages/overview/changes_model.h"

#include "ui/theme/figures.h"
#include "ui/theme/theme.h"

#include <algorithm>

namespace weir::ui {

void ChangesModel::addFrom(const metrics::EngineSnapshot &snapshot)
{
    std::vector<metrics::Change> arrivals;
    for (const metrics::StageStatus &stage : snapshot.stages) {
        std::uint64_t &lastSeen = m_lastSeen[stage.name];
        for (const metrics::Change &change : stage.dedupe.recentChanges) {
            if (change.number > lastSeen)
                arrivals.push_back(change);
            lastSeen = std::max(lastSeen, change.number);
        }
    }
    if (arrivals.empty())
        return;
    std::ranges::stable_sort(arrivals, {}, &metrics::Change::time);

    beginInsertRows({}, 0, int(arrivals.size()) - 1);
    std::ranges::move(arrivals, std::front_inserter(m_changes));
    endInsertRows();
    if (m_changes.size() > maxRows) {
        beginRemoveRows({}, maxRows, int(m_changes.size()) - 1);
        m_changes.resize(maxRows);
        endRemoveRows();
    }
}

int ChangesModel::rowCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : int(m_changes.size());
}

int ChangesModel::columnCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant ChangesModel::data(const QModelIndex &index, int role) const
{
    if (!index.isValid())
        return {};
    const metrics::Change &row = change(index.row());
    const bool isNew = row.verdict == dedupe::Verdict::New;
    if (role == Qt::ForegroundRole
        && (index.column() == Time || (index.column() == Summary && (isNew || row.deletes))))
        return color(Ink::Muted);
    if (role != Qt::DisplayRole)
        return {};
    switch (index.column()) {
    case Time:
        return clockText(row.time);
    case Process:
        return cellText(row.key.process);
    case Key:
        return cellText(row.key.id);
    case Verdict:
        return row.deletes ? tr("Deleted") : isNew ? tr("New") : tr("Changed");
    default:
        return qt(row.summary);
    }
}

QVariant ChangesModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole)
        return {};
    return QStringList{tr("Time, %1").arg(zoneName()), tr("Process"), tr("Key"), tr("Verdict"),
                       tr("What changed")}
        .value(section);
}

} // namespace weir::ui
