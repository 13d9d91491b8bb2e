#pragma once

#include "core/engine/dedupe/ledger/ledger.h"
#include "ui/pages/feeds/feed_table_model.h"

#include <QWidget>

#include <array>

class QLabel;

namespace weir::ui {

class DayBars;
class Table;
class Tile;

/// The arrivals of one process, as days and as a list, under the figures of the selected one.
class ArrivalBoard : public QWidget
{
    Q_OBJECT

public:
    ArrivalBoard();

    /// The selection stays on its arrival, unless that is gone, or was the newest and `follows`.
    void setArrivals(std::vector<ledger::Arrival> arrivals, bool follows = false);
    const std::vector<ledger::Arrival> &arrivals() const { return m_arrivals; }
    void select(const std::string &id);
    /// Null without arrivals. It lasts until they are set again.
    const ledger::Arrival *selected() const;

signals:
    /// Another arrival is selected, or there may be news of the same one.
    void selectionShown();
    void changeWanted(weir::ledger::Change change);

private:
    QLayout *makeTiles();
    QString whenArrived(const ledger::Arrival &arrival) const;
    int rowOf(const std::string &id) const;
    void showRows(const QList<QStringList> &rows, int shift);
    void showSelected();

    std::vector<ledger::Arrival> m_arrivals;
    std::string m_selected;
    QList<QStringList> m_rows;
    bool m_isFilling = false;
    FeedTableModel m_model;
    Tile *m_arrived;
    std::array<Tile *, 3> m_changes; ///< In the order of `ledger::Change`.
    Tile *m_unchanged;
    QLabel *m_state;
    DayBars *m_days;
    Table *m_table;
};

} // namespace weir::ui
