#include "app/weirctl/command_line.h"

namespace weir::app {

void declareTeamCommands(CommandLine &line)
{
    line.add(line.parser(), "engines", "List the engines on this bus, with their stages' counts",
             "engines --json", enginesCommand);

    auto &arguments = line.hold<StageArguments>();
    CLI::App &stage = line.group("stage", "Steer a stage, on every engine that runs it");
    CLI::App &pause = line.add(stage, "pause", "Pause it until it is resumed, also over restarts",
                               R"(stage pause backend --note "until the database is back")",
                               with(pauseStageCommand, arguments, true));
    CLI::App &resume = line.add(stage, "resume", "Let it work again", "stage resume backend",
                                with(pauseStageCommand, arguments, false));
    CLI::App &set = line.add(stage, "set", "Change a consumer until its engine restarts or reloads",
                             "stage set backend concurrency=8", with(setStageCommand, arguments));
    for (CLI::App *command : {&pause, &resume, &set}) {
        addPositional(*command, "NAME", arguments.stage, "The stage's name");
        line.addNote(*command);
        command->add_flag("--dry-run", arguments.dryRun,
                          "Only list the engines that would be told");
        command->add_flag("--yes", arguments.yes,
                          "Changes nothing, since only a production profile asks");
        line.addConfirmation(*command);
    }
    addPositional(set, "SETTING", arguments.setting, "concurrency=N");
}

} // namespace weir::app
