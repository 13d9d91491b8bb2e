#include "ui/pages/overview/dedupe_panel.h"

#include "ui/pages/overview/stage_controls.h"
#include "ui/pages/overview/stage_words.h"
#include "ui/theme/figures.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/status_pill.h"

namespace weir::ui {

DedupePanel::DedupePanel(const Console &console, StageControls &controls)
    : m_console(console), m_controls(controls)
{
    connect(&console, &Console::projectChanged, this, &DedupePanel::build);
    build();
}

void DedupePanel::build()
{
    m_rows.clear();
    delete layout();
    qDeleteAll(findChildren<QWidget *>(Qt::FindDirectChildrenOnly));
    QGridLayout *grid = makeGrid(this, {0, 2, 0, 0}, 10, 3);
    const QStringList headings = {tr("Stage"), tr("State"),      tr("Engine"),
                                  tr("Rate"),  tr("Duplicates"), tr("Pause")};
    constexpr std::array stretches{1, 1, 4, 1, 1, 1};
    const std::array<Qt::Alignment, 6> alignments{Qt::AlignLeft,  Qt::AlignLeft,  Qt::Alignment(),
                                                  Qt::AlignRight, Qt::AlignRight, Qt::AlignRight};
    for (int column = 0; column < headings.size(); ++column) {
        if (column + 1 < headings.size())
            grid->addWidget(makeLabel("muted", headings[column]), 0, column, alignments[column]);
        grid->setColumnStretch(column, stretches[column]);
    }
    grid->setColumnMinimumWidth(1, 116);
    for (const project::DedupeSettings &stage : m_console.project().dedupeStages) {
        const Row &row = m_rows.emplace_back(Row{stage.name, new StatusPill({}),
                                                 makeShrinkingLabel(), makeLabel(), makeLabel(),
                                                 m_controls.makePauseButton(stage.name)});
        const int line = grid->rowCount();
        grid->addWidget(makeLabel("heading", qt(stage.name)), line, 0);
        int column = 1;
        for (QWidget *cell : std::initializer_list<QWidget *>{row.state, row.place, row.rate,
                                                              row.duplicates, row.pause}) {
            cell->setAccessibleName(tr("%1 of %2").arg(headings[column], qt(stage.name)));
            grid->addWidget(cell, line, column, alignments[column]);
            ++column;
        }
    }
    grid->setRowStretch(grid->rowCount(), 1);
    refresh();
}

void DedupePanel::refresh()
{
    for (const Row &row : m_rows) {
        const auto [word, ink] = describeStage(m_console, row.name);
        const metrics::Timeline::Recent recent = m_console.shownTimeline().recent(row.name);
        row.state->setState(word, ink);
        row.place->setText(placesOf(row.name));
        row.rate->setText(recent.isKnown ? rateText(recent.rate(recent.tally.received()))
                                         : missingFigure);
        row.duplicates->setText(percentText(recent.tally.duplicateShare()));
        m_controls.refreshPauseButton(*row.pause, row.name);
    }
}

QString DedupePanel::placesOf(const std::string &stage) const
{
    QStringList places;
    const auto add = [&places](const QString &name, const metrics::StageStatus &status) {
        if (status.standsByFor.empty())
            places.prepend(name);
        else
            places << tr("%1 (standing by)").arg(name);
    };
    for (const team::EngineReport *engine : m_console.teamFigures().running(stage)) {
        if (const metrics::StageStatus *status = engine->snapshot.stage(stage))
            add(engineText(m_console, *engine), *status);
    }
    if (const metrics::StageStatus *own = m_console.engine().stage(stage);
        own && m_console.engineState() != Console::EngineState::Stopped)
        add(tr("This window"), *own);
    return places.empty() ? missingFigure : places.join("; ");
}

} // namespace weir::ui
