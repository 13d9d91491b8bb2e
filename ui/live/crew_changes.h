#pragma once

#include "core/engine/team/crew.h"
#include "ui/live/console.h"

namespace weir::ui {

/// Calls back when an engine has come or gone, or has taken over or given up a stage.
inline void followCrew(const Console &console, QObject *receiver, std::function<void()> changed)
{
    QObject::connect(
        &console, &Console::updated, receiver,
        [&console, changed = std::move(changed), known = std::vector<std::string>()]() mutable {
            std::vector<std::string> current;
            for (const team::EngineReport &engine : console.remoteEngines()) {
                current.push_back(engine.id + nameOf(engine.state));
                for (const metrics::StageStatus &stage : engine.snapshot.stages)
                    current.push_back(engine.holds(stage.name) ? stage.name : "");
            }
            if (std::exchange(known, current) != current)
                changed();
        });
}

/// It costs nothing, since the console follows the engines anyway. Empty without remote ones.
inline team::Crew crewOf(const Console &console)
{
    team::Crew crew{!console.remoteEngines().empty(), console.remoteEngines()};
    if (crew.hasLogs && console.engineState() != Console::EngineState::Stopped) {
        team::EngineReport &own = crew.engines.emplace_back(
            team::EngineReport::ofThisProgram(console.workspace()->dataFolder(), {}));
        own.snapshot = console.engine();
        own.outline = console.workspace()->project();
    }
    return crew;
}

} // namespace weir::ui
