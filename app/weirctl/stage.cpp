#include "app/weirctl/command.h"
#include "app/weirctl/engine_json.h"
#include "app/weirctl/terminal.h"
#include "core/engine/team/roster.h"
#include "core/operations/team/recorded_steering.h"
#include "core/support/text.h"

#include <QByteArray>

namespace weir::app {
namespace {

using json::Node;
using team::SteeringAnswer;

/// Those that `steer` would ask, as if each had agreed.
Result<std::vector<SteeringAnswer>> rehearse(const Invocation &invocation, const std::string &stage)
{
    WEIR_ASSIGN(const auto engines, team::readEngines(*invocation.workspace, invocation.stop));
    std::vector<SteeringAnswer> answers;
    for (const team::EngineReport &engine : engines) {
        if (engine.state == team::EngineReport::State::Running && engine.snapshot.stage(stage))
            answers.push_back({engine, {}});
    }
    if (answers.empty())
        return fail(ErrorKind::NotFound, "No engine is heard to run the stage '{}'.",
                    oneLine(stage, 80));
    return answers;
}

Result<bool> hasSavedPause(const workspace::Workspace &workspace, const std::string &stage)
{
    WEIR_ASSIGN(const std::vector<team::Pause> pauses, team::loadPauses(workspace));
    return std::ranges::any_of(
        pauses, [&stage](const team::Pause &pause) { return pause.stage == stage && pause.isSet; });
}

Node steeringToJson(const team::Steering &steering, const Node &engines, bool liftedSavedPause)
{
    return Node::object()
        .add("stage", steering.stage)
        .add("change", team::describe(steering))
        .add("engines", engines)
        .add("lifted_saved_pause", Node::boolean(liftedSavedPause));
}

// Otherwise a pause could outlive the logs, with no way to lift it.
Result<> steerNobody(const Invocation &invocation, const StageArguments &arguments,
                     const team::Steering &steering, const Error &why)
{
    const workspace::Workspace &workspace = *invocation.workspace;
    const auto &[note, warn] = invocation.remark;
    bool wasPaused = false;
    if (steering.paused == false) {
        WEIR_ASSIGN(wasPaused, arguments.dryRun
                                   ? hasSavedPause(workspace, steering.stage)
                                   : team::liftAndRecord(workspace, steering.stage, note, warn));
    }
    if (!wasPaused) // Not as NotFound, which would bring advice on the project's entities.
        return fail(ErrorKind::Refused, "{}", why.message);
    printResult(invocation, steeringToJson(steering, Node::array(), !arguments.dryRun),
                fmt::format("No engine is heard. {} the pause that is saved in this data folder, "
                            "for the next start of its engine.",
                            arguments.dryRun ? "Would lift" : "Lifted"));
    return {};
}

Result<> steerStage(const Invocation &invocation, const StageArguments &arguments,
                    const team::Steering &steering)
{
    const workspace::Workspace &workspace = *invocation.workspace;
    const auto &[note, warn] = invocation.remark;
    if (!arguments.dryRun) {
        WEIR_TRY(workspace.checkWritable());
        WEIR_TRY(confirmChange(invocation, steering.stage));
    }
    const Result<std::vector<SteeringAnswer>> answers =
        arguments.dryRun ? rehearse(invocation, steering.stage)
                         : team::steerAndRecord(workspace, steering, note, invocation.stop, warn);
    if (!answers && answers.error().kind == ErrorKind::NotFound)
        return steerNobody(invocation, arguments, steering, answers.error());
    WEIR_TRY(answers);

    Node engines = Node::array();
    Rows rows{{"Engine", "Data folder", "Answer"}};
    std::int64_t agreed = 0;
    for (const SteeringAnswer &answer : *answers) {
        const auto &[engine, outcome] = answer;
        const std::string problem = outcome ? "" : outcome.error().message;
        agreed += outcome ? 1 : 0;
        engines.add(
            {}, identityToJson(engine)
                    .add("agreed", arguments.dryRun ? Node() : Node::boolean(outcome.has_value()))
                    .add("problem", textOrNull(problem)));
        rows.push_back({engine.name(), engine.dataFolder,
                        arguments.dryRun ? "Not asked, in a dry run."
                        : outcome        ? "Done."
                                         : answer.reason()});
    }
    if (invocation.json) {
        printJson(steeringToJson(steering, engines, false));
    } else {
        printLine(fmt::format("{} on {}", team::describe(steering), workspace.busName()));
        printTable(rows, SIZE_MAX);
    }
    if (agreed < std::ssize(*answers))
        return fail(ErrorKind::Refused, "{} of {} agreed. 'weirctl engines' shows how each stands.",
                    agreed, counted(std::ssize(*answers), "engine"));
    return {};
}

} // namespace

Result<> pauseStageCommand(const Invocation &invocation, const StageArguments &arguments,
                           bool pauses)
{
    return steerStage(invocation, arguments, {.stage = arguments.stage, .paused = pauses});
}

Result<> setStageCommand(const Invocation &invocation, const StageArguments &arguments)
{
    constexpr std::string_view key = "concurrency=";
    constexpr int most = project::ConsumerSettings::maxConcurrency;
    const std::string &setting = arguments.setting;
    const int concurrency = setting.starts_with(key)
                                ? QByteArray::fromStdString(setting.substr(key.size())).toInt()
                                : 0;
    if (concurrency < 1 || concurrency > most)
        return fail(ErrorKind::BadInput, "'{}' is not concurrency=N, with N from 1 to {}.",
                    oneLine(setting, 60), most);
    return steerStage(invocation, arguments,
                      {.stage = arguments.stage, .concurrency = concurrency});
}

} // namespace weir::app
