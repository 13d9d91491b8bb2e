#include "core/engine/team/crew.h"

#include "core/engine/team/roster.h"
#include "core/project/workspace/workspace.h"

namespace weir::team {
namespace {

struct Sighting
{
    Crew crew;
    SteadyClock::time_point at;
};

bool runsEveryStage(const std::vector<EngineReport> &engines, const workspace::Workspace &workspace)
{
    const auto isHeld = [&engines](const std::string &stage) {
        return std::ranges::any_of(
            engines, [&stage](const EngineReport &engine) { return engine.holds(stage); });
    };
    return std::ranges::any_of(outlineOf(engines).stageNames(), isHeld)
           && (!workspace.hasChosenProject()
               || std::ranges::all_of(workspace.project().stageNames(), isHeld));
}

Result<Crew> readCrew(const workspace::Workspace &workspace, const std::stop_token &stop)
{
    Channel channel(workspace, stop);
    Roster roster(channel);
    if (const Result<> read = roster.update(); !read) {
        if (read.error().kind == ErrorKind::Denied && workspace.onlyEntity().empty())
            return Crew{.denial = read.error().message};
        return isUnavailable(read.error()) ? Result<Crew>() : Failure(read.error());
    }
    if (!runsEveryStage(roster.engines(), workspace)) {
        const Result<> recalled = roster.recallEarlier(dialect::historyLog.retention);
        if (!recalled && !isUnavailable(recalled.error()))
            return Failure(recalled.error());
    }
    return Crew{true, roster.engines()};
}

} // namespace

project::Project Crew::outline() const
{
    std::vector<EngineReport> all = engines;
    std::ranges::stable_sort(all, std::greater(), [](const EngineReport &engine) {
        return std::pair(engine.state == EngineReport::State::Running, engine.lastHeard);
    });
    for (EngineReport &engine : all)
        engine.state = EngineReport::State::Running;
    return outlineOf(all);
}

Result<Crew> lookAtCrew(const workspace::Workspace &workspace, const std::stop_token &stop,
                        Milliseconds maxAge)
{
    constexpr Milliseconds withoutLogs = std::chrono::seconds(30);
    constexpr Milliseconds longestKept = std::chrono::minutes(5);
    using Sightings = std::map<std::string, Sighting>;
    static Guarded<Sightings> sightings;

    WEIR_ASSIGN(const std::string deskAndBus, workspace.statePath("@crew"));
    const auto time = SteadyClock::now();
    std::optional<Crew> known;
    sightings.update([&](Sightings &all) {
        std::erase_if(all, [&](const auto &entry) { return time - entry.second.at > longestKept; });
        const auto last = all.find(deskAndBus);
        if (last != all.end()
            && time - last->second.at < (last->second.crew.hasLogs ? maxAge : withoutLogs))
            known = last->second.crew;
    });
    if (known)
        return std::move(*known);
    WEIR_ASSIGN(Crew crew, readCrew(workspace, stop));
    sightings.update([&](Sightings &all) { all[deskAndBus] = {crew, time}; });
    return crew;
}

std::string describe(const EngineReport &engine)
{
    return fmt::format("the engine {}, in {}", engine.name(), engine.dataFolder);
}

std::string describeAbsent(const EngineReport &engine)
{
    if (engine.state == EngineReport::State::Running)
        return describe(engine) + ", where it has failed";
    return fmt::format("{}, which {} at {}", describe(engine),
                       engine.state == EngineReport::State::Stopped ? "stopped" : "was last heard",
                       isoText(engine.lastHeard));
}

} // namespace weir::team
