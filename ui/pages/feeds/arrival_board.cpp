#include "ui/pages/feeds/arrival_board.h"

#include "ui/charts/day_bars.h"
#include "ui/theme/figures.h"
#include "ui/widgets/card.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table.h"
#include "ui/widgets/tile.h"

#include <QScopedValueRollback>
#include <QScrollBar>

#include <algorithm>

namespace weir::ui {
namespace {

using SnapshotState = dedupe::Snapshot::State;

QDate dayOfArrival(const ledger::Arrival &arrival)
{
    return QDateTime::fromMSecsSinceEpoch(toUnixMs(arrival.first)).date();
}

struct ArrivalState
{
    QString word;     ///< For the list.
    QString sentence; ///< Empty if all is as expected.
};

ArrivalState stateOfArrival(const ledger::Arrival &arrival)
{
    const QString gone = countText(arrival.gone, "key");
    const QString sofar = arrival.size > 0
                              ? ArrivalBoard::tr("%1 of %2")
                                    .arg(countText(arrival.rows()), countText(arrival.size, "row"))
                              : countText(arrival.rows(), "row");
    if (!arrival.deletions) {
        if (arrival.rows() >= arrival.size)
            return {};
        return {ArrivalBoard::tr("Incomplete"),
                ArrivalBoard::tr("The stage has counted %1. The rest is on its way, was "
                                 "dead-lettered, or was older than what the stage has.")
                    .arg(sofar)};
    }
    switch (*arrival.deletions) {
    case SnapshotState::Arriving:
        return {ArrivalBoard::tr("Incomplete"),
                ArrivalBoard::tr("This snapshot is incomplete, with %1: it is still arriving, or "
                                 "was cut short. Nothing is deleted until all of it is here.")
                    .arg(sofar)};
    case SnapshotState::Held:
        return {ArrivalBoard::tr("Held"), {}};
    case SnapshotState::Deleting:
        return {ArrivalBoard::tr("Deleting"),
                ArrivalBoard::tr("This snapshot lacks %1. The deletions are going out.").arg(gone)};
    case SnapshotState::Refused:
        return {ArrivalBoard::tr("Keys kept"),
                ArrivalBoard::tr("This snapshot lacks %1. Nothing was deleted, because %2 refused.")
                    .arg(gone, arrival.decidedBy.empty() ? ArrivalBoard::tr("somebody")
                                                         : cellText(arrival.decidedBy))};
    case SnapshotState::Doubted:
        return {ArrivalBoard::tr("In doubt"),
                ArrivalBoard::tr("This snapshot deleted nothing, because the stage's keys may have "
                                 "been out of date. The next whole snapshot finds what is gone.")};
    case SnapshotState::Overtaken:
        return {ArrivalBoard::tr("Overtaken"),
                ArrivalBoard::tr("This snapshot deleted nothing, because a later one began before "
                                 "it was complete or approved. Its changes went out as usual.")};
    case SnapshotState::Done:
        break;
    }
    return {};
}

QString deletionsContext(const ledger::Arrival &arrival)
{
    if (arrival.deletions == SnapshotState::Held)
        return ArrivalBoard::tr("%1 held").arg(countText(arrival.gone));
    if (arrival.deletions == SnapshotState::Done && arrival.keys == 0)
        return ArrivalBoard::tr("No earlier keys");
    if (arrival.deletions == SnapshotState::Done)
        return arrival.decidedBy.empty()
                   ? ArrivalBoard::tr("of %1").arg(countText(arrival.keys, "key"))
                   : ArrivalBoard::tr("Approved by %1").arg(cellText(arrival.decidedBy));
    if (arrival.deletions)
        return stateOfArrival(arrival).word;
    return arrival.isSnapshot ? ArrivalBoard::tr("Deletions are off")
                              : ArrivalBoard::tr("Not a snapshot");
}

/// A zero would claim that the stage had looked.
QString deletedFigure(const ledger::Arrival &arrival)
{
    return arrival.deletions || arrival.deleted > 0 ? countText(arrival.deleted) : missingFigure;
}

} // namespace

ArrivalBoard::ArrivalBoard()
    : m_arrived(new Tile(tr("Arrived"), Ink::Text)),
      m_changes{new Tile(tr("New"), DayBars::inks[0]), new Tile(tr("Changed"), DayBars::inks[1]),
                new Tile(tr("Deleted"), DayBars::inks[2])},
      m_unchanged(new Tile(tr("Unchanged"), Ink::Control)),
      m_state(makeParagraph("caution", "arrivalState")), m_days(new DayBars),
      m_table(new Table(tr("Arrivals"), &m_model))
{
    m_model.figureColumns = {2, 3, 4, 5};
    m_model.inkedColumn = 6;
    m_model.inks = {{tr("Held"), Ink::Danger}, {tr("Incomplete"), Ink::Warning}};
    m_model.setTable({tr("When, %1").arg(zoneName()), tr("From"), tr("Rows"), tr("New"),
                      tr("Changed"), tr("Deleted"), tr("Note")});
    m_table->packRows();
    m_table->setColumnWidths({146, 80, 78, 70, 76, 70, 88});
    m_table->setMinimumHeight(50);
    m_table->stretchColumn(1);
    m_state->hide();
    auto *days = new Card(tr("Day by day"));
    days->addContent(m_days);
    auto *list = new Card(tr("Arrivals"));
    list->addContent(m_table);
    list->addContent(m_state, 0);
    QSplitter *panes = makeSplitter({days, list}, {760, 1240});
    panes->setObjectName("feedArrivals");
    setLayout(makeColumn({makeTiles(), {panes, 1}}, {.margins = noMargins, .spacing = 12}));

    connect(m_table->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex &current) {
                if (m_isFilling || !current.isValid())
                    return;
                m_selected = m_arrivals.at(current.row()).id;
                showSelected();
            });
    connect(m_days, &DayBars::dayChosen, this, [this](QDate date) {
        const auto last = std::ranges::find(m_arrivals, date, dayOfArrival);
        if (last != m_arrivals.end())
            select(last->id);
    });
}

QLayout *ArrivalBoard::makeTiles()
{
    QBoxLayout *row = makeRow({{m_arrived, 3}}, {.spacing = 12});
    for (std::size_t index = 0; index < m_changes.size(); ++index) {
        row->addWidget(m_changes[index], 2);
        m_changes[index]->setOpensMessages(true);
        connect(m_changes[index], &Tile::clicked, this,
                [this, index] { emit changeWanted(ledger::Change(index)); });
    }
    row->addWidget(m_unchanged, 2);
    return row;
}

// With seconds only if another arrival has the same minute.
QString ArrivalBoard::whenArrived(const ledger::Arrival &arrival) const
{
    const auto minuteOf = [](const ledger::Arrival &each) {
        return std::chrono::floor<std::chrono::minutes>(each.first);
    };
    const bool isCrowded = std::ranges::count(m_arrivals, minuteOf(arrival), minuteOf) > 1;
    const qint64 age = dayOfArrival(arrival).daysTo(dayOfArrival({.first = now()}));
    return (age == 0   ? tr("Today")
            : age == 1 ? tr("Yesterday")
                       : timeText(arrival.first, "d MMM"))
           + timeText(arrival.first, isCrowded ? " HH:mm:ss" : " HH:mm");
}

void ArrivalBoard::setArrivals(std::vector<ledger::Arrival> arrivals, bool follows)
{
    const int rowBefore = rowOf(m_selected);
    m_arrivals = std::move(arrivals);
    const bool movesOn = follows && rowBefore == 0 && rowOf(m_selected) > 0
                         && m_table->verticalScrollBar()->value() == 0;
    const bool isKept = rowBefore >= 0 && rowOf(m_selected) >= 0 && !movesOn;
    if (!isKept)
        m_selected = m_arrivals.empty() ? std::string() : m_arrivals.front().id;

    std::map<QDate, DayBars::Day> days;
    QList<QStringList> rows;
    for (const ledger::Arrival &arrival : m_arrivals) {
        DayBars::Day &day = days[dayOfArrival(arrival)];
        day.changes[0] += arrival.added;
        day.changes[1] += arrival.changed;
        day.changes[2] += arrival.deleted;
        day.rows += arrival.rows();
        rows.append({whenArrived(arrival),
                     arrival.sender.empty() ? missingFigure : cellText(arrival.sender),
                     countText(arrival.rows()), countText(arrival.added),
                     countText(arrival.changed), deletedFigure(arrival),
                     stateOfArrival(arrival).word});
    }
    m_days->setDays(std::move(days), dayOfArrival({.first = now()}));
    const int shift = isKept ? rowOf(m_selected) - rowBefore : -m_model.rowCount();
    if (rows != m_rows || shift != 0 || !isKept)
        showRows(rows, shift);
    showSelected();
}

// A list that is scrolled keeps its rows in place. One that is at its top shows the newcomers.
void ArrivalBoard::showRows(const QList<QStringList> &rows, int shift)
{
    const QScopedValueRollback filling(m_isFilling, true);
    QScrollBar *bar = m_table->verticalScrollBar();
    const int scrolled = bar->value();
    m_model.setRows(m_rows = rows);
    m_table->selectRow(rowOf(m_selected));
    m_table->doItemsLayout();
    bar->setValue(scrolled == 0 ? 0 : scrolled + shift);
}

void ArrivalBoard::select(const std::string &id)
{
    m_table->selectRow(rowOf(id));
    m_table->scrollTo(m_table->currentIndex());
}

int ArrivalBoard::rowOf(const std::string &id) const
{
    const auto found = std::ranges::find(m_arrivals, id, &ledger::Arrival::id);
    return found == m_arrivals.end() ? -1 : int(found - m_arrivals.begin());
}

const ledger::Arrival *ArrivalBoard::selected() const
{
    const int row = rowOf(m_selected);
    return row < 0 ? nullptr : &m_arrivals[row];
}

void ArrivalBoard::showSelected()
{
    if (const ledger::Arrival *arrival = selected()) {
        const auto showShare = [arrival](Tile *tile, std::int64_t count) {
            const double rows = double(std::max<std::int64_t>(arrival->rows(), 1));
            tile->setFigure(countText(count),
                            tr("%1 of the rows").arg(percentText(double(count) / rows)));
        };
        const QString rows = countText(arrival->rows(), "row");
        m_arrived->setFigure(
            whenArrived(*arrival),
            rowOf(m_selected) > 0     ? tr("The latest: %1").arg(whenArrived(m_arrivals.front()))
            : arrival->sender.empty() ? rows
                                      : tr("%1 from %2").arg(rows, cellText(arrival->sender)));
        showShare(m_changes[0], arrival->added);
        showShare(m_changes[1], arrival->changed);
        m_changes[2]->setFigure(deletedFigure(*arrival), deletionsContext(*arrival));
        showShare(m_unchanged, arrival->unchanged);
        setBanner(m_state, stateOfArrival(*arrival).sentence);
        m_days->setSelected(dayOfArrival(*arrival));
    }
    emit selectionShown();
}

} // namespace weir::ui
