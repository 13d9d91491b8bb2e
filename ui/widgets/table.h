#pragma once

#include "ui/theme/theme.h"

#include <QPainter>
#include <QTableView>
#include <QTreeView>

namespace weir::ui {

/// A view that says why it has no rows.
template<typename View>
class WithEmptyText : public View
{
public:
    const QString &emptyText() const { return m_emptyText; }

    void setEmptyText(const QString &text)
    {
        if (std::exchange(m_emptyText, text) != text)
            this->viewport()->update();
    }

protected:
    void paintEvent(QPaintEvent *event) override
    {
        View::paintEvent(event);
        if (this->model()->rowCount() > 0)
            return;
        QPainter painter(this->viewport());
        painter.setPen(color(Ink::Muted));
        painter.drawText(this->viewport()->rect().adjusted(24, 0, -24, 0),
                         Qt::AlignCenter | Qt::TextWordWrap, m_emptyText);
    }

private:
    QString m_emptyText;
};

/// A read-only list of rows that copies a whole row on Ctrl+C.
class Table : public WithEmptyText<QTableView>
{
    Q_OBJECT

public:
    Table(const QString &accessibleName, QAbstractItemModel *model);

    /// The last column takes the rest.
    void setColumnWidths(const QList<int> &widths);
    /// This one takes the rest instead.
    void stretchColumn(int column);
    /// For a list in which the number of rows in sight matters most.
    void packRows();
    /// A row grows to show all of its text. Only for short lists.
    void wrapRows();

protected:
    void keyPressEvent(QKeyEvent *event) override;
};

/// Read-only rows within rows.
class Tree : public WithEmptyText<QTreeView>
{
    Q_OBJECT

public:
    Tree(const QString &accessibleName, QAbstractItemModel *model);
};

} // namespace weir::ui
