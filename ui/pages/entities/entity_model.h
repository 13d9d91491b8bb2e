#pragma once

#include "core/bus/dialect/entity.h"

#include <QAbstractItemModel>

namespace weir::ui {

/// Queues and topics, with each topic's subscriptions under it.
class EntityModel : public QAbstractItemModel
{
    Q_OBJECT

public:
    enum Column { Name, Kind, Active, DeadLetters, Scheduled, ColumnCount };
    enum Role { PathRole = Qt::UserRole, SortRole };

    /// While the entities are the same ones only their cells change, and it gives true.
    bool setEntities(const std::vector<dialect::EntityStatus> &entities, bool hasCounts);
    const dialect::EntityStatus *entityAt(const QModelIndex &index) const;
    QModelIndex indexOf(const std::string &path) const;

    QModelIndex index(int row, int column, const QModelIndex &parent = {}) const override;
    QModelIndex parent(const QModelIndex &index) const override;
    int rowCount(const QModelIndex &parent = {}) const override;
    int columnCount(const QModelIndex & = {}) const override { return ColumnCount; }
    QVariant data(const QModelIndex &index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    struct Node
    {
        int row = 0;
        int parent = -1;
        std::vector<int> children;
    };

    std::optional<std::int64_t> countAt(const QModelIndex &index) const;

    // An index's id is its place in these two.
    std::vector<dialect::EntityStatus> m_entities;
    std::vector<Node> m_nodes;
    std::vector<int> m_top;
    bool m_hasCounts = false;
};

} // namespace weir::ui
