#include "ui/pages/overview/consumer_panel.h"

#include "ui/pages/overview/stage_controls.h"
#include "ui/pages/overview/stage_words.h"
#include "ui/theme/figures.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/status_pill.h"

#include <QPushButton>
#include <QSpinBox>

namespace weir::ui {
namespace {

constexpr std::array percentiles = {50, 95, 99};

enum Column {
    Name,
    State,
    Rate,
    Median,
    Retries = Median + 3,
    Dead,
    Mode,
    Busy,
    Concurrency,
    Pause
};

} // namespace

ConsumerPanel::ConsumerPanel(const Console &console, StageControls &controls)
    : m_console(console), m_controls(controls)
{
    connect(&console, &Console::projectChanged, this, &ConsumerPanel::build);
    build();
}

void ConsumerPanel::build()
{
    m_rows.clear();
    // A field that loses the focus would still report its value.
    for (QSpinBox *field : findChildren<QSpinBox *>())
        field->blockSignals(true);
    delete layout();
    qDeleteAll(findChildren<QWidget *>(Qt::FindDirectChildrenOnly));
    QGridLayout *grid = makeGrid(this, {0, 2, 0, 0}, 10, 3);
    addHeadings(*grid);
    for (const project::ConsumerSettings &settings : m_console.project().consumers)
        addRow(*grid, settings);
    grid->setRowStretch(grid->rowCount(), 1);
    refresh();
}

void ConsumerPanel::addHeadings(QGridLayout &grid)
{
    const QStringList headings = {tr("Consumer"), tr("State"),        tr("Rate"),
                                  tr("p50"),      tr("p95"),          tr("p99"),
                                  tr("Retries"),  tr("Dead letters"), tr("Transactions"),
                                  tr("Busy"),     tr("Concurrency")};
    for (int column = 0; column < headings.size(); ++column) {
        QLabel *heading = makeLabel("muted", headings[column]);
        const bool isLatency = column >= Median && column < Retries;
        if (isLatency)
            heading->setToolTip(
                tr("Latency from the start of the handler to the bus's confirmation, "
                   "over the last 1,000 messages"));
        grid.addWidget(heading, 0, column,
                       column > State && column != Concurrency ? Qt::AlignRight : Qt::AlignLeft);
        grid.setColumnStretch(column, column < Concurrency ? 1 : 0);
        grid.setColumnMinimumWidth(column, column == State               ? 116
                                           : column == Rate || isLatency ? 58
                                                                         : 0);
    }
}

void ConsumerPanel::addRow(QGridLayout &grid, const project::ConsumerSettings &settings)
{
    const int line = grid.rowCount();
    const QString name = qt(settings.name);
    const auto place = [&](auto *widget, int column, const QString &what) {
        widget->setAccessibleName(tr("%1 of %2").arg(what, name));
        grid.addWidget(widget, line, column,
                       column > State && column < Concurrency ? Qt::AlignRight : Qt::AlignLeft);
        return widget;
    };
    grid.addWidget(makeLabel("heading", name), line, Name);
    Row row{&settings, place(new StatusPill({}), State, tr("State")),
            place(makeLabel(), Rate, tr("Rate"))};
    for (std::size_t i = 0; i < percentiles.size(); ++i)
        row.latencies[i] = place(makeLabel(), Median + int(i), tr("p%1").arg(percentiles[i]));
    row.retries = place(makeLabel(), Retries, tr("Retries"));
    row.deadLetters = place(makeButton({}, "count"), Dead, tr("Dead letters"));
    row.mode = place(makeLabel(), Mode, tr("Transactions"));
    row.busy = place(makeLabel(), Busy, tr("Busy handlers"));
    row.concurrency = place(makeSpinBox(1, project::ConsumerSettings::maxConcurrency,
                                        m_console.shownConcurrency(settings.name)),
                            Concurrency, tr("Concurrency"));
    row.pause = place(m_controls.makePauseButton(settings.name), Pause, tr("Pause"));
    row.deadLetters->setCursor(Qt::PointingHandCursor);
    row.concurrency->setKeyboardTracking(false);
    row.concurrency->setFixedWidth(80);
    row.choosing = new QTimer(row.concurrency);
    row.choosing->setSingleShot(true);
    m_rows.push_back(row);

    connect(row.deadLetters, &QPushButton::clicked, this, [this, &settings] {
        emit messagesWanted({settings.from, dialect::SubQueue::DeadLetters});
    });
    const auto apply = [this, row] {
        m_controls.setConcurrency(row.settings->name, row.concurrency->value());
    };
    row.choosing->callOnTimeout(this, apply);
    connect(row.concurrency, &QSpinBox::valueChanged, this, [this, row, apply] {
        constexpr Milliseconds timeForAnotherStep(700);
        if (m_controls.runsElsewhere(row.settings->name))
            row.choosing->start(timeForAnotherStep);
        else
            apply();
    });
}

void ConsumerPanel::refresh()
{
    for (const Row &row : m_rows)
        refresh(row);
}

void ConsumerPanel::refresh(const Row &row)
{
    const std::string &name = row.settings->name;
    const metrics::StageStatus *status = m_console.shownStages().stage(name);
    const metrics::ConsumerFigures figures =
        status && status->consumer ? *status->consumer : metrics::ConsumerFigures();
    const bool isRunning = status && status->state == metrics::StageStatus::State::Running;
    const auto [word, ink] = describeStage(m_console, name);
    const metrics::Timeline::Recent recent = m_console.shownTimeline().recent(name);

    row.state->setState(word, ink);
    row.rate->setText(isRunning && recent.isKnown ? rateText(recent.rate(recent.handled.settled()))
                                                  : missingFigure);
    for (std::size_t i = 0; i < percentiles.size(); ++i)
        row.latencies[i]->setText(durationText(figures.latency(percentiles[i] / 100.0)));
    row.retries->setText(status ? countText(figures.total.retried) : missingFigure);
    row.retries->setToolTip(plainToolTip(cellText(figures.lastFailure)));
    const metrics::BusSnapshot &bus = m_console.bus();
    const dialect::EntityCounts *counts = bus.problem ? nullptr : bus.countsOf(row.settings->from);
    row.deadLetters->setText(counts ? countText(counts->deadLetters) : missingFigure);
    row.deadLetters->setEnabled(counts && counts->deadLetters > 0);
    row.mode->setText(!status || !status->usesTransactions ? missingFigure
                      : *status->usesTransactions          ? tr("On")
                                                           : tr("Off"));
    row.busy->setText(isRunning ? countText(figures.busy) : missingFigure);
    m_controls.refreshPauseButton(*row.pause, name);

    const bool runsElsewhere = m_controls.runsElsewhere(name);
    row.concurrency->setEnabled(m_controls.canSteer(name));
    row.concurrency->setToolTip(
        runsElsewhere ? tr("Handlers at once, on each engine. It lasts until that starts again.")
                      : tr("Handlers at once. It lasts until the window closes."));
    if (const int concurrency = m_console.shownConcurrency(name);
        concurrency != row.concurrency->value() && !row.choosing->isActive()
        && !(runsElsewhere && m_controls.awaitsEngines())) {
        const QSignalBlocker blocker(row.concurrency);
        row.concurrency->setValue(concurrency);
    }
}

void ConsumerPanel::focusOn(const std::string &consumer)
{
    for (const Row &row : m_rows) {
        if (row.settings->name == consumer)
            row.concurrency->setFocus(Qt::TabFocusReason);
    }
}

} // namespace weir::ui
