#include "app/weirctl/command.h"
#include "app/weirctl/engine_json.h"
#include "app/weirctl/terminal.h"
#include "core/engine/team/roster.h"
#include "core/support/text.h"

namespace weir::app {
namespace {

using json::Node;
using metrics::StageStatus;
using team::EngineReport;

Node engineLine(const EngineReport &engine)
{
    Node stages = Node::object();
    for (const StageStatus &stage : engine.snapshot.stages)
        stages.add(
            stage.name,
            countsToJson(stage)
                .add("kind", stage.consumer ? "consumer" : "dedupe")
                .add("input", stage.input)
                .add("state", metrics::nameOf(stage.state))
                .add("problem", textOrNull(stage.problem ? stage.problem->message : ""))
                .add("paused_by", textOrNull(stage.pausedBy))
                .add("stands_by_for", textOrNull(stage.standsByFor))
                .add("concurrency", stage.consumer ? Node::integer(stage.concurrency) : Node()));
    return identityToJson(engine)
        .add("version", engine.version)
        .add("state", team::nameOf(engine.state))
        .add("started", isoText(engine.started))
        .add("last_heard", isoText(engine.lastHeard))
        .add("ignored_notes", engine.ignoredNotes)
        .add("stages", std::move(stages));
}

std::string countsInWords(const StageStatus &stage)
{
    std::vector<std::string> parts;
    const auto add = [&parts](std::int64_t count, std::string_view what) {
        if (count > 0)
            parts.push_back(grouped(count) + ' ' + caseFolded(what));
    };
    if (stage.consumer) {
        const metrics::ConsumerTally &total = stage.consumer->total;
        add(total.completed, "completed");
        add(total.retried, "retried");
        add(total.stale, "stale");
        add(total.deadLettered, "dead-lettered");
    } else {
        for (const auto &[verdict, key, heading] : verdicts)
            add(stage.dedupe.total[verdict], heading);
    }
    return parts.empty() ? "none yet" : joined(parts, ", ");
}

std::string remarksOn(const StageStatus &stage)
{
    std::vector<std::string> remarks;
    if (stage.consumer)
        remarks.push_back(fmt::format("Concurrency {}.", stage.concurrency));
    if (!stage.pausedBy.empty())
        remarks.push_back(fmt::format("Paused by {}.", stage.pausedBy));
    if (stage.hasPausedItself())
        remarks.push_back(fmt::format("Paused itself, after {}.", stage.consumer->lastFailure));
    if (!stage.standsByFor.empty())
        remarks.push_back(fmt::format("Standing by for {}.", stage.standsByFor));
    else if (stage.problem)
        remarks.push_back(stage.problem->message);
    return joined(remarks, " ");
}

// The engines are numbered, as two may differ only in their folders.
void printEngines(const std::vector<EngineReport> &engines)
{
    Rows all{{"#", "Engine", "State", "Last heard", "Version", "Data folder"}};
    Rows stages{{"#", "Stage", "State", "Messages", "Remarks"}};
    std::vector<std::string> warnings;
    for (const EngineReport &engine : engines) {
        const std::string number = std::to_string(all.size());
        all.push_back({number, engine.name(), team::nameOf(engine.state), isoText(engine.lastHeard),
                       engine.version, engine.dataFolder});
        if (engine.state != EngineReport::State::Running)
            continue;
        for (const StageStatus &stage : engine.snapshot.stages) {
            stages.push_back({number, stage.name, metrics::nameOf(stage.state),
                              countsInWords(stage), remarksOn(stage)});
            for (const auto &[topic, text] : stage.warnings)
                warnings.push_back(
                    fmt::format("Engine {}, stage {}: {}", number, stage.name, text));
        }
        if (engine.ignoredNotes > 0)
            warnings.push_back(fmt::format(
                "Engine {} has ignored {}: malformed, out of date or from a later release.", number,
                counted(engine.ignoredNotes, "control message")));
    }
    printTable(all, SIZE_MAX);
    if (stages.size() > 1) {
        printLine("");
        printTable(stages, SIZE_MAX);
    }
    printWarnings(warnings);
}

} // namespace

Result<> enginesCommand(const Invocation &invocation)
{
    team::Channel channel(*invocation.workspace, invocation.stop);
    team::Roster roster(channel);
    if (const Result<> read = roster.settle(); !read) {
        if (read.error().kind != ErrorKind::NotFound)
            return Failure(read.error());
        return fail(ErrorKind::Refused, "{}", read.error().message);
    }
    if (const Result<> recalled = roster.recallEarlier(); !recalled)
        printWarnings({"Engines that have stopped or fallen silent may be missing. "
                       + recalled.error().message});

    const std::vector<EngineReport> engines = roster.engines();
    if (invocation.json) {
        for (const EngineReport &engine : engines)
            printJson(engineLine(engine));
    } else if (engines.empty()) {
        printNote("No engine is heard on this bus. 'weirctl run' starts one.");
    } else {
        printEngines(engines);
    }
    return {};
}

} // namespace weir::app
