#include "core/engine/dedupe/keys/key_access.h"

#include "core/engine/dedupe/keys/remote_keys.h"
#include "core/engine/dedupe/keys/stage_state.h"
#include "core/engine/team/inquiry.h"
#include "core/support/text.h"

namespace weir::keys {
namespace {

using project::DedupeSettings;
using team::EngineReport;

const DedupeSettings *readerOf(const std::string &input, const std::vector<DedupeSettings> &stages)
{
    const auto found = std::ranges::find_if(stages, [&input](const DedupeSettings &stage) {
        return equalIgnoringCase(stage.from, input);
    });
    return found == stages.end() ? nullptr : &*found;
}

/// Of the engines that have one stage. Any may be null.
struct Runners
{
    const EngineReport *here = nullptr;
    const EngineReport *elsewhere = nullptr;
    const EngineReport *lastElsewhere = nullptr; ///< It has ended, or the stage has.
};

Runners runnersOf(const std::string &input, const team::Crew &crew, const std::string &dataFolder)
{
    Runners runners;
    for (const EngineReport &engine : crew.engines) {
        const DedupeSettings *stage = readerOf(input, engine.outline.dedupeStages);
        if (!stage)
            continue;
        // One that was standing by when last heard may have taken over since.
        const bool mayHaveRun = engine.state == EngineReport::State::Silent
                                || engine.snapshot.stage(stage->name)->standsByFor.empty();
        if (engine.holds(stage->name))
            (engine.runsFrom(dataFolder) ? runners.here : runners.elsewhere) = &engine;
        else if (mayHaveRun && !engine.runsFrom(dataFolder)
                 && (!runners.lastElsewhere || runners.lastElsewhere->lastHeard < engine.lastHeard))
            runners.lastElsewhere = &engine;
    }
    return runners;
}

} // namespace

std::string KeyAccess::origin() const
{
    return engine                ? team::describe(*engine)
           : settings.isShared() ? "the table " + settings.table
                                 : "this data folder";
}

std::vector<DedupeSettings> stagesInSight(const workspace::Workspace &workspace,
                                          const team::Crew &crew)
{
    std::vector<DedupeSettings> stages;
    const auto add = [&stages](const DedupeSettings &stage) {
        if (!readerOf(stage.from, stages)
            && std::ranges::count(stages, stage.name, &DedupeSettings::name) == 0)
            stages.push_back(stage);
    };
    const std::vector<DedupeSettings> reported = crew.outline().dedupeStages;
    if (reported.empty())
        return workspace.project().dedupeStages;
    for (const DedupeSettings &stage : reported) {
        if (runnersOf(stage.from, crew, workspace.dataFolder()).elsewhere)
            add(stage);
    }
    for (const DedupeSettings &stage : workspace.project().dedupeStages) {
        // The demo says nothing about somebody else's stages.
        if (workspace.hasChosenProject() || StageState{workspace, stage}.lastUsedHere())
            add(stage);
    }
    std::ranges::for_each(reported, add);
    return stages;
}

// Only a name from the project leads to a file: one from a heartbeat could be any path.
Result<KeyAccess> reachKeys(const workspace::Workspace &workspace, const team::Crew &crew,
                            const DedupeSettings &stage, const std::stop_token &stop)
{
    const std::vector<DedupeSettings> &project = workspace.project().dedupeStages;
    const auto same = std::ranges::find_if(project, [&stage](const DedupeSettings &each) {
        return each.name == stage.name && each.from == stage.from;
    });
    const DedupeSettings *own = same != project.end() ? &*same : readerOf(stage.from, project);
    const Runners runners = runnersOf(stage.from, crew, workspace.dataFolder());
    const auto ask = [&](const EngineReport &engine) {
        const DedupeSettings &settings = *readerOf(stage.from, engine.outline.dedupeStages);
        return KeyAccess{settings, browserAt(workspace, engine, settings.name, stop), engine};
    };
    const EngineReport *running = runners.elsewhere ? runners.elsewhere : runners.here;
    if (own && own->isShared()) {
        const Result<dedupe::KeyBrowser> table = StageState{workspace, *own}.openBrowser(stop);
        if (running && !(table && table->seedFor({})))
            return ask(*running);
        WEIR_TRY(table);
        return KeyAccess{*own, *table};
    }
    if (running && (runners.elsewhere || !own))
        return ask(*running);

    const auto lastUse = own ? StageState{workspace, *own}.lastUsedHere() : std::nullopt;
    if (const EngineReport *other = runners.lastElsewhere;
        other && !running && (!lastUse || *lastUse < other->lastHeard))
        return team::unanswered(fmt::format("No engine answers: the stage {} last ran on {}.",
                                            stage.name, team::describeAbsent(*other)));
    if (!own)
        return team::unanswered(fmt::format("No engine answers: none runs the stage {}, and this "
                                            "project does not have it.",
                                            stage.name));
    WEIR_ASSIGN(dedupe::KeyBrowser file, StageState{workspace, *own}.openBrowser(stop));
    return KeyAccess{*own, std::move(file), std::nullopt,
                     crew.hasLogs && !running && lastUse
                         && *lastUse < now() - dialect::historyLog.retention};
}

} // namespace weir::keys
