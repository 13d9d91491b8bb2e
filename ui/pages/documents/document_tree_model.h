#pragma once

#include "core/engine/consumer/readmodel/tree.h"
#include "ui/theme/theme.h"

#include <QStandardItemModel>

namespace weir::ui {

/// The read model as a tree, with a column for each step. Rows that stay keep their identity, so
/// an update moves neither the selection nor what is expanded.
class DocumentTreeModel : public QStandardItemModel
{
    Q_OBJECT

public:
    DocumentTreeModel();

    /// `steps` are the consumers that get a column.
    void setTree(const readmodel::Folder &root, const std::vector<std::string> &steps);

    /// Empty unless the row is a folder.
    std::optional<std::string> folderAt(const QModelIndex &index) const;
    std::optional<readmodel::Entry> entryAt(const QModelIndex &index) const;

    QVariant data(const QModelIndex &index, int role) const override;

private:
    struct Row
    {
        QString identity;
        std::vector<std::pair<QString, Ink>> cells;
        QVariant subject;
        const readmodel::Folder *folder = nullptr;
    };

    std::vector<Row> rowsOf(const readmodel::Folder &folder, const std::string &path) const;
    void merge(QStandardItem &parent, const readmodel::Folder &folder, const std::string &path);
    void fill(QStandardItem &parent, int line, const Row &row);

    std::vector<std::string> m_steps;
};

} // namespace weir::ui
