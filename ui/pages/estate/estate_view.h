#pragma once

#include "ui/live/console.h"
#include "ui/pages/estate/estate_model.h"

#include <QSortFilterProxyModel>
#include <QWidget>

class QAction;
class QLabel;
class QLineEdit;

namespace weir::ui {

class Card;
class Table;
class Tile;
class TimeChart;

/// All that is on the bus, the worst first, whoever built it.
class EstateView : public QWidget
{
    Q_OBJECT

public:
    explicit EstateView(Console &console);

    QLineEdit *filterField() const { return m_filter; }

signals:
    void messagesWanted(const weir::dialect::Address &address);
    void deadLettersWanted(const weir::dialect::Address &queue);

protected:
    void showEvent(QShowEvent *event) override;
    void hideEvent(QHideEvent *event) override;

private:
    QWidget *makeList();
    void makeActions();
    void enableActions();
    /// Null if no row is selected.
    const EstateModel::Row *chosenRow() const;
    void followBus();
    void showTiles();
    void showCharts();
    void openRow(const EstateModel::Row &row, int column);
    /// The row that has most of what the column shows, or null.
    const EstateModel::Row *highestIn(int column) const;

    Console &m_console;
    EstateModel m_model;
    QSortFilterProxyModel m_shown;
    std::map<int, Tile *> m_tiles; ///< By the column that each sums up.
    QLineEdit *m_filter;
    Table *m_table;
    Card *m_list;
    Card *m_chosenCard;
    TimeChart *m_busChart;
    TimeChart *m_chosenChart;
    QLabel *m_route;
    QLabel *m_age;
    QLabel *m_notice;
    QAction *m_peek = nullptr;
    QAction *m_move = nullptr;
    QAction *m_purge = nullptr;
};

} // namespace weir::ui
