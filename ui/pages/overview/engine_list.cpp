#include "ui/pages/overview/engine_list.h"

#include "core/support/text.h"
#include "core/support/version.h"
#include "ui/pages/overview/stage_words.h"
#include "ui/theme/figures.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/table.h"

#include <QScrollBar>

namespace weir::ui {
namespace {

QString dutiesOf(const metrics::EngineSnapshot &engine, bool isRunning)
{
    QStringList remarkable;
    QStringList others;
    for (const metrics::StageStatus &stage : engine.stages) {
        QStringList remarks;
        if (isRunning && !stage.pausedBy.empty())
            remarks << EngineList::tr("paused");
        if (isRunning && !stage.standsByFor.empty())
            remarks << EngineList::tr("stands by for %1").arg(cellText(stage.standsByFor));
        if (remarks.empty())
            others << cellText(stage.name);
        else
            remarkable << EngineList::tr("%1 (%2)").arg(cellText(stage.name), remarks.join(", "));
    }
    return (remarkable + others).join(", ");
}

QString activityOf(const metrics::EngineSnapshot &engine)
{
    using metrics::StageStatus;
    if (std::ranges::count(engine.stages, std::string(), &StageStatus::standsByFor) == 0)
        return EngineList::tr("Standing by");
    return std::ranges::count(engine.stages, StageStatus::State::Paused, &StageStatus::state)
                   == std::ssize(engine.stages)
               ? EngineList::tr("Paused")
               : EngineList::tr("Running");
}

QStringList cellsOf(const team::EngineReport &engine)
{
    using enum team::EngineReport::State;
    const std::optional<Timestamp> sign = team::lastSignOf(engine, now());
    return {cellText(engine.host),
            cellText(engine.version),
            engine.state == Running   ? activityOf(engine.snapshot)
            : engine.state == Stopped ? EngineList::tr("Stopped")
                                      : EngineList::tr("Silent"),
            engine.state == Running ? clockText(engine.lastHeard)
            : sign                  ? momentText(*sign)
                                    : EngineList::tr("after %1").arg(momentText(engine.started)),
            cellText(engine.dataFolder),
            dutiesOf(engine.snapshot, engine.state == Running)};
}

} // namespace

EngineList::EngineList(const Console &console)
    : m_console(console), m_table(new Table(tr("Engines"), &m_model))
{
    m_model.setTable({tr("Host"), tr("Version"), tr("State"), tr("Last heard, %1").arg(zoneName()),
                      tr("Data folder"), tr("Stages")});
    m_table->setColumnWidths({170, 80, 110, 150, 190});
    m_table->setMinimumHeight(110);
    m_table->packRows();
    m_table->wrapRows();
    setLayout(makeColumn({m_table}, {.margins = noMargins}));
}

void EngineList::refresh()
{
    QList<QStringList> rows;
    // Those that run come first, and of each kind the newest.
    for (const bool isRunning : {false, true}) {
        for (const team::EngineReport &engine : m_console.remoteEngines()) {
            if ((engine.state == team::EngineReport::State::Running) == isRunning)
                rows.prepend(cellsOf(engine));
        }
    }
    if (m_console.engineState() != Console::EngineState::Stopped)
        rows.prepend({tr("This window"), qt(version()), activityOf(m_console.engine()), tr("now"),
                      cellText(m_console.workspace()->dataFolder()),
                      dutiesOf(m_console.engine(), true)});
    if (std::exchange(m_rows, rows) == rows)
        return;
    const int selected = m_table->currentIndex().row();
    const int scrolled = m_table->verticalScrollBar()->value();
    m_model.setRows(rows);
    m_table->setCurrentIndex(m_model.index(selected, 0));
    m_table->verticalScrollBar()->setValue(scrolled);
}

EngineChooser::EngineChooser(Console &console) : m_console(console)
{
    setAccessibleName(tr("Engines shown"));
    setToolTip(tr("Whose figures the tiles, the pipeline and the charts show"));
    setProperty("role", "compact");
    setSizeAdjustPolicy(QComboBox::AdjustToContents);
    hide();
    connect(this, &QComboBox::activated, this,
            [this](int index) { m_console.setScope(m_scopes.at(index)); });
}

void EngineChooser::refresh()
{
    using Kind = Console::Scope::Kind;
    QStringList names{tr("All engines")};
    m_scopes = {{Kind::All}};
    if (!m_console.engine().stages.empty()) {
        names << tr("This window");
        m_scopes.push_back({Kind::Own});
    }
    for (const team::EngineReport &engine : m_console.remoteEngines()) {
        if (!m_console.teamFigures().timelineOf(engine.id))
            continue;
        names << engineText(m_console, engine);
        m_scopes.push_back({Kind::Remote, engine.id});
    }
    if (std::exchange(m_names, names) != names) {
        clear();
        addItems(names);
    }
    const Console::Scope &chosen = m_console.scope();
    const auto isChosen = [&chosen](const Console::Scope &scope) {
        return scope.kind == chosen.kind && scope.id == chosen.id;
    };
    setCurrentIndex(int(std::ranges::find_if(m_scopes, isChosen) - m_scopes.begin()));
    setVisible(m_scopes.back().kind == Kind::Remote || chosen.kind != Kind::All);
}

} // namespace weir::ui
