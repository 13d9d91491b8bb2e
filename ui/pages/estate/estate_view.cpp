#include "ui/pages/estate/estate_view.h"

#include "ui/browser/take_dialog.h"
#include "ui/charts/time_chart.h"
#include "ui/theme/figures.h"
#include "ui/theme/icons.h"
#include "ui/widgets/card.h"
#include "ui/widgets/commands.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table.h"
#include "ui/widgets/tile.h"

#include <QAction>
#include <QScrollBar>

#include <algorithm>

namespace weir::ui {

EstateView::EstateView(Console &console)
    : m_console(console), m_tiles{{EstateModel::Waiting, new Tile(tr("Waiting"), Ink::Received)},
                                  {EstateModel::Dead,
                                   new Tile(tr("Dead letters"), Ink::DeadLettered)},
                                  {EstateModel::Growth, new Tile(tr("Growth"), Ink::Text)},
                                  {EstateModel::Oldest,
                                   new Tile(tr("Oldest message seen"), Ink::Muted)}},
      m_filter(makeSearchField(tr("Filter the estate"))),
      m_table(new Table(tr("Estate"), &m_shown)), m_list(new Card(QString())),
      m_chosenCard(new Card(QString())),
      m_busChart(new TimeChart(tr("Messages on the bus"), TimeChart::Scale::Amount)),
      m_chosenChart(new TimeChart(tr("Messages in the entity"), TimeChart::Scale::Amount)),
      m_route(makeParagraph("muted", "estateRoute")), m_age(makeLabel("muted")),
      m_notice(makeBanner("notice"))
{
    QBoxLayout *tiles = makeRow({}, {.margins = noMargins, .spacing = 12});
    for (const auto &entry : m_tiles) {
        tiles->addWidget(entry.second);
        connect(entry.second, &Tile::clicked, this, [this, column = entry.first] {
            if (const EstateModel::Row *row = highestIn(column))
                openRow(*row, column);
        });
    }
    auto *busCard = new Card(tr("The whole bus"));
    busCard->addContent(m_busChart);
    m_chosenCard->addContent(m_chosenChart);
    m_chosenCard->addContent(m_route, 0);
    for (Card *card : {busCard, m_chosenCard}) // A long name must not widen its card.
        card->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    for (TimeChart *chart : {m_busChart, m_chosenChart})
        chart->setEmptyText(tr("No counts to show."));
    // Beside the list, since a low window is wide enough and the number of rows matters most.
    QWidget *charts = holderOf(makeColumn({{busCard, 1}, {m_chosenCard, 1}}, {.spacing = 12}));
    charts->setMinimumWidth(280);
    setLayout(makeColumn({m_notice, tiles, {makeSplitter({makeList(), charts}, {7300, 2700}), 1}},
                         {.margins = noMargins, .spacing = 12}));
    connect(&console, &Console::updated, this, &EstateView::followBus);
}

QWidget *EstateView::makeList()
{
    m_shown.setSourceModel(&m_model);
    m_shown.setSortRole(EstateModel::sortRole);
    m_shown.setSortCaseSensitivity(Qt::CaseInsensitive);
    m_shown.setFilterCaseSensitivity(Qt::CaseInsensitive);
    m_table->setColumnWidths({180, 100, 72, 104, 78, 76});
    m_table->setTextElideMode(Qt::ElideMiddle);
    m_table->packRows();
    m_table->setMinimumHeight(190);
    m_table->setSortingEnabled(true);
    m_table->sortByColumn(EstateModel::State, Qt::DescendingOrder);
    m_filter->setPlaceholderText(tr("Filter by name"));
    m_filter->setMaximumWidth(260);
    m_age->setObjectName("estateAge");
    m_list->addAside(m_age);
    m_list->addAside(m_filter);
    m_list->addContent(m_table);
    makeActions();

    connect(m_filter, &QLineEdit::textChanged, this, [this](const QString &text) {
        m_shown.setFilterFixedString(text.trimmed());
        if (m_shown.rowCount() == 1)
            m_table->selectRow(0);
        followBus();
    });
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &EstateView::enableActions, Qt::QueuedConnection);
    connect(m_table->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            &EstateView::showCharts, Qt::QueuedConnection); // Not while the rows are changing.
    connect(m_table, &Table::activated, this, [this](const QModelIndex &index) {
        openRow(m_model.rows()[m_shown.mapToSource(index).row()], index.column());
    });
    return m_list;
}

void EstateView::makeActions()
{
    const auto take = [this](bool moves) {
        if (const EstateModel::Row *row = chosenRow())
            askToTake(m_console, this, {row->settings.path, moves},
                      [this](const QString &notice) { setBanner(m_notice, notice); });
    };
    m_peek = makeAction(this, {"estatePeek", tr("Peek"), icon("search")}, [this] {
        if (const EstateModel::Row *row = chosenRow())
            emit messagesWanted({row->settings.path});
    });
    m_move = makeAction(this, {"estateMove", tr("Move…"), icon("replay")}, [take] { take(true); });
    m_purge =
        makeAction(this, {"estatePurge", tr("Purge…"), icon("discard")}, [take] { take(false); });
    m_table->setContextMenuPolicy(Qt::ActionsContextMenu);
    for (QAction *action : {m_peek, m_move, m_purge}) {
        m_table->addAction(action);
        m_list->addAside(makeButton(action));
    }
    enableActions();
}

const EstateModel::Row *EstateView::chosenRow() const
{
    const QModelIndex index =
        m_shown.mapToSource(m_table->selectionModel()->selectedRows().value(0));
    return index.isValid() ? &m_model.rows()[index.row()] : nullptr;
}

void EstateView::enableActions()
{
    const EstateModel::Row *row = chosenRow();
    const bus::Capabilities &can = m_console.capabilities();
    m_peek->setEnabled(row && row->settings.kind != dialect::EntityKind::Topic
                       && (can.safePeek || can.scans));
    for (QAction *action : {m_move, m_purge})
        action->setEnabled(m_peek->isEnabled() && !m_console.workspace()->isReadOnly());
}

void EstateView::showEvent(QShowEvent *)
{
    m_console.measureOldest(true);
    followBus();
}

void EstateView::hideEvent(QHideEvent *)
{
    m_console.measureOldest(false);
    setBanner(m_notice, {});
}

// The model follows the bus while the view is hidden too, so that the charts have no holes.
void EstateView::followBus()
{
    const metrics::BusSnapshot &bus = m_console.bus();
    const QVariant chosen = m_table->currentIndex().siblingAtColumn(EstateModel::Name).data();
    const int scrolled = m_table->verticalScrollBar()->value();
    m_model.observe(bus);
    m_model.setOldest(m_console.oldestMessages());
    if (chosen.isValid() && !m_table->currentIndex().isValid()) { // Entities came or went.
        m_table->setCurrentIndex(
            m_shown.match(m_shown.index(0, 0), Qt::DisplayRole, chosen, 1, Qt::MatchExactly)
                .value(0));
        m_table->verticalScrollBar()->setValue(scrolled);
    }
    if (!isVisible())
        return;
    m_age->setText(m_model.freshnessAt(now()));
    const QString all = countText(m_model.rowCount());
    m_list->setHeading(!bus.readAt ? tr("Entities")
                       : m_shown.rowCount() == m_model.rowCount()
                           ? tr("Entities: %1").arg(all)
                           : tr("Entities: %1 of %2").arg(countText(m_shown.rowCount()), all));
    m_table->setEmptyText(m_model.rowCount() > 0 ? tr("No name matches. Esc clears the filter.")
                          : bus.problem
                              ? tr("The entities cannot be listed. Open one by its name on the "
                                   "Entities page.")
                          : bus.readAt ? tr("This bus has no entities. Create one on the Entities "
                                            "page.")
                                       : tr("Connecting…"));
    enableActions();
    showTiles();
    showCharts();
}

const EstateModel::Row *EstateView::highestIn(int column) const
{
    const EstateModel::Row *highest = nullptr;
    qint64 most = column == EstateModel::Oldest ? -1 : 0;
    for (int row = 0; row < m_model.rowCount(); ++row) {
        const qint64 value = m_model.index(row, column).data(EstateModel::sortRole).toLongLong();
        if (value > most) {
            most = value;
            highest = &m_model.rows()[row];
        }
    }
    return highest;
}

void EstateView::showTiles()
{
    const bool isKnown = m_console.bus().readAt && !m_console.bus().problem;
    const EstateModel::Row &total = m_model.total();
    const auto fill = [&](int column, const QString &figure, const QString &where,
                          const QString &whenNone) {
        const EstateModel::Row *row = isKnown ? highestIn(column) : nullptr;
        Tile *tile = m_tiles.at(column);
        tile->setOpensMessages(row != nullptr);
        if (isKnown)
            tile->setFigure(figure,
                            row ? where.arg(EstateModel::nameOf(row->settings.path)) : whenNone);
        else
            tile->setFigure(missingFigure, tr("no counts from the bus"));
    };
    const QString nothingWaits = tr("nothing waits");
    fill(EstateModel::Waiting, countText(total.waiting), tr("most in %1"), nothingWaits);
    fill(EstateModel::Dead, countText(total.dead), tr("most in %1"), tr("none on this bus"));
    fill(EstateModel::Growth, EstateModel::growthText(total), tr("fastest in %1"),
         tr("no queue seen to grow"));
    const EstateModel::Row *oldest = highestIn(EstateModel::Oldest);
    if (total.waiting == 0)
        return fill(EstateModel::Oldest, missingFigure, tr("in %1"), nothingWaits);
    fill(EstateModel::Oldest, EstateModel::ageText(oldest ? m_model.ageOf(*oldest) : std::nullopt),
         tr("in %1"),
         m_console.capabilities().safePeek ? tr("none seen yet")
                                           : tr("a look would cost a delivery"));
}

void EstateView::showCharts()
{
    const int span = m_model.total().trend.spanSeconds();
    const auto draw = [span, end = now()](TimeChart *chart, const EstateModel::Row &row) {
        chart->setLines(
            {{tr("Waiting"), countText(row.waiting), color(Ink::Received), Qt::SolidLine, true,
              row.trend.pointsOf(&Trend::Reading::waiting, end, span)},
             {tr("Dead"), countText(row.dead), color(Ink::DeadLettered), Qt::DotLine, false,
              row.trend.pointsOf(&Trend::Reading::dead, end, span)}},
            span);
    };
    draw(m_busChart, m_model.total());
    const QModelIndex current = m_table->currentIndex();
    const QModelIndex index =
        m_shown.mapToSource(current.isValid() ? current : m_shown.index(0, 0));
    if (!index.isValid()) {
        m_chosenCard->setHeading(tr("No entity"));
        m_chosenChart->setLines({}, span);
        m_route->clear();
        return;
    }
    const EstateModel::Row &row = m_model.rows()[index.row()];
    m_chosenCard->setHeading(EstateModel::nameOf(row.settings.path));
    draw(m_chosenChart, row);
    m_route->setText(m_model.routeOf(row));
}

void EstateView::openRow(const EstateModel::Row &row, int column)
{
    if (row.settings.kind == dialect::EntityKind::Topic) // Its messages are in its subscriptions.
        return m_filter->setText(EstateModel::nameOf(row.settings.path));
    const bool isAboutWaiting = column == EstateModel::Waiting || column == EstateModel::Growth
                                || column == EstateModel::Oldest;
    if (column == EstateModel::Dead || (row.dead > 0 && !isAboutWaiting))
        emit deadLettersWanted(row.deadLetters);
    else
        emit messagesWanted({row.settings.path});
}

} // namespace weir::ui
