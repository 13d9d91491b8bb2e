#pragma once

#include "ui/models/text_table_model.h"
#include "ui/theme/theme.h"

#include <QMap>

namespace weir::ui {

/// Ready-made text, with columns of figures at the right and a colour for some words.
class FeedTableModel : public TextTableModel
{
public:
    QList<int> figureColumns;
    int inkedColumn = -1;
    QMap<QString, Ink> inks;

    QVariant data(const QModelIndex &index, int role) const override
    {
        if (role == Qt::TextAlignmentRole)
            return alignmentOf(index.column());
        if (role == Qt::ForegroundRole && index.isValid() && index.column() == inkedColumn)
            return color(
                inks.value(TextTableModel::data(index, Qt::DisplayRole).toString(), Ink::Muted));
        return TextTableModel::data(index, role);
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override
    {
        return role == Qt::TextAlignmentRole
                   ? alignmentOf(section)
                   : TextTableModel::headerData(section, orientation, role);
    }

private:
    QVariant alignmentOf(int column) const
    {
        return figureColumns.contains(column) ? int(Qt::AlignRight | Qt::AlignVCenter) : QVariant();
    }
};

} // namespace weir::ui
