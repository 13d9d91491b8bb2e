#pragma once

#include "core/engine/metrics/snapshot.h"

#include <QAbstractTableModel>

namespace weir::ui {

/// The latest messages that went out as new or changed, the newest first.
class ChangesModel : public QAbstractTableModel
{
    Q_OBJECT

public:
    enum Column { Time, Process, Key, Verdict, Summary, ColumnCount };
    static constexpr int maxRows = 500;

    using QAbstractTableModel::QAbstractTableModel;

    /// Adds the changes that it has not seen.
    void addFrom(const metrics::EngineSnapshot &snapshot);
    /// A new engine numbers its changes from the start.
    void engineRestarted() { m_lastSeen.clear(); }
    const metrics::Change &change(int row) const { return m_changes.at(row); }

    int rowCount(const QModelIndex &parent = {}) const override;
    int columnCount(const QModelIndex &parent = {}) const override;
    QVariant data(const QModelIndex &index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::deque<metrics::Change> m_changes;
    std::map<std::string, std::uint64_t> m_lastSeen; ///< By stage.
};

} // namespace weir::ui
