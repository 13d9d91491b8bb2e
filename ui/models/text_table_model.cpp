#include "ui/models/text_table_model.h"

#include <QTextDocument>

namespace weir::ui {

void TextTableModel::setTable(const QStringList &headings, const QList<QStringList> &rows)
{
    // A reset would lose the widths of the columns.
    if (headings != m_headings) {
        beginResetModel();
        m_headings = headings;
        m_rows.clear();
        endResetModel();
    } else if (!m_rows.empty()) {
        beginRemoveRows({}, 0, int(m_rows.size()) - 1);
        m_rows.clear();
        endRemoveRows();
    }
    append(rows);
}

void TextTableModel::append(const QList<QStringList> &rows)
{
    if (rows.empty())
        return;
    beginInsertRows({}, int(m_rows.size()), int(m_rows.size() + rows.size()) - 1);
    m_rows += rows;
    endInsertRows();
}

int TextTableModel::rowCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : int(m_rows.size());
}

int TextTableModel::columnCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : int(m_headings.size());
}

QVariant TextTableModel::data(const QModelIndex &index, int role) const
{
    const QString text = m_rows.value(index.row()).value(index.column());
    if (index.isValid() && role == Qt::DisplayRole)
        return text;
    if (role == Qt::ToolTipRole && text.size() > 24)
        return Qt::convertFromPlainText(text, Qt::WhiteSpaceNormal);
    return {};
}

QVariant TextTableModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    return orientation == Qt::Horizontal && role == Qt::DisplayRole ? m_headings.value(section)
                                                                    : QVariant();
}

} // namespace weir::ui
