#pragma once

#include <QAbstractTableModel>

namespace weir::ui {

/// A small table whose cells are ready-made text.
class TextTableModel : public QAbstractTableModel
{
public:
    using QAbstractTableModel::QAbstractTableModel;

    void setTable(const QStringList &headings, const QList<QStringList> &rows = {});
    void setRows(const QList<QStringList> &rows) { setTable(QStringList(m_headings), rows); }
    void append(const QList<QStringList> &rows);

    int rowCount(const QModelIndex &parent = {}) const override;
    int columnCount(const QModelIndex &parent = {}) const override;
    QVariant data(const QModelIndex &index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    QStringList m_headings;
    QList<QStringList> m_rows;
};

} // namespace weir::ui
