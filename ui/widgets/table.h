#pragma once

#include <QTableView>
#include <QTreeView>

namespace weir::ui {

/// A read-only list of rows that says why it is empty, and copies a whole row on Ctrl+C.
class Table : public QTableView
{
    Q_OBJECT

public:
    Table(const QString &accessibleName, QAbstractItemModel *model);

    /// The last column takes the rest.
    void setColumnWidths(const QList<int> &widths);
    /// This one takes the rest instead.
    void stretchColumn(int column);
    void setEmptyText(const QString &text);
    const QString &emptyText() const { return m_emptyText; }

protected:
    void paintEvent(QPaintEvent *event) override;
    void keyPressEvent(QKeyEvent *event) override;

private:
    QString m_emptyText;
};

/// The same, for rows within rows.
class Tree : public QTreeView
{
    Q_OBJECT

public:
    Tree(const QString &accessibleName, QAbstractItemModel *model);

    void setEmptyText(const QString &text);
    const QString &emptyText() const { return m_emptyText; }

protected:
    void paintEvent(QPaintEvent *event) override;

private:
    QString m_emptyText;
};

} // namespace weir::ui
