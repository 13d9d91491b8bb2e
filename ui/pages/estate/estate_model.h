#pragma once

#include "core/engine/metrics/snapshot.h"
#include "core/engine/oldest_messages.h"
#include "ui/pages/estate/trend.h"

#include <QAbstractTableModel>

namespace weir::ui {

/// Every entity of a bus, with how it is doing. It makes a cell's text only when asked.
class EstateModel : public QAbstractTableModel
{
    Q_OBJECT

public:
    enum Column { Name, State, Waiting, Dead, Growth, Oldest, Forwarding, ColumnCount };
    /// In the column State, the worse an entity is doing, the higher its value.
    static constexpr int sortRole = Qt::UserRole;

    struct Row
    {
        dialect::EntitySettings settings;
        std::int64_t waiting = 0; ///< What an error queue holds counts as dead instead.
        std::int64_t dead = 0;
        dialect::Address deadLetters; ///< The fullest of its dead-letter queues.
        bool knowsDead = true;
        Trend trend;
    };

    /// Does nothing until the bus has been read again.
    void observe(const metrics::BusSnapshot &bus);
    void setOldest(engine::OldestMessages oldest);

    const std::vector<Row> &rows() const { return m_rows; }
    /// Of the whole bus.
    const Row &total() const { return m_total; }
    std::optional<Milliseconds> ageOf(const Row &row) const;
    /// Where its messages come from and go to, in words.
    QString routeOf(const Row &row) const;
    /// How old the figures are. Empty before the first reading.
    QString freshnessAt(Timestamp time) const;

    static QString nameOf(const std::string &path);
    static QString ageText(std::optional<Milliseconds> age);
    static QString growthText(const Row &row);

    int rowCount(const QModelIndex &parent = {}) const override;
    int columnCount(const QModelIndex &parent = {}) const override;
    QVariant data(const QModelIndex &index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    /// The worst last.
    enum class Health { Empty, Waiting, Growing, WaitingLong, DeadLetters, Failing };

    std::vector<Row> rowsOf(const metrics::BusSnapshot &bus) const;
    Health healthOf(const Row &row) const;
    QString textOf(const Row &row, int column) const;
    QVariant sortKeyOf(const Row &row, int column) const;
    void announceFigures();

    std::vector<Row> m_rows;
    Row m_total;
    engine::OldestMessages m_oldest;
    std::optional<Timestamp> m_readAt;
    std::size_t m_errorQueueCount = 0;
    bool m_isInGap = false;
};

} // namespace weir::ui
