#include "app/weirctl/command_line.h"
#include "app/weirctl/ledger.h"

namespace weir::app {
namespace {

void addDecision(CommandLine &line, CLI::App &command, LedgerArguments &arguments)
{
    addOption(command, "--feed", "ID", arguments.feed, "Only if they are this snapshot's")
        ->check(notBlank);
    CLI::Option *approve = command.add_flag("--approve", arguments.approves, "Let them go out");
    CLI::Option *refuse =
        command.add_flag("--refuse", arguments.refuses, "Keep the keys")->excludes(approve);
    // A decision is on all of them, so nothing may seem to narrow it.
    for (const char *flag : {"--search", "--limit", "--export"})
        command.get_option(flag)->excludes(approve)->excludes(refuse);
    command.add_flag("--dry-run", arguments.dryRun, "Only show what would be decided");
    command.add_flag("--yes", arguments.yes, "Do not ask");
    line.addNote(command);
    line.addConfirmation(command);
}

} // namespace

void declareLedgerCommands(CommandLine &line)
{
    auto &arguments = line.hold<LedgerArguments>();
    CLI::App &arrivals =
        line.add(line.parser(), "feeds", "List each process's last feed, or all feeds of one",
                 "feeds Runways", with(feedsCommand, arguments));
    addOperand(arrivals, "PROCESS", arguments.process, "Process name")->check(notBlank);
    CLI::App &changes = line.add(line.parser(), "changes", "Show what a process's feeds changed",
                                 "changes Runways --since 7d", with(changesCommand, arguments));
    CLI::App &deletions =
        line.add(line.parser(), "deletions", "List, approve or refuse the deletions that wait",
                 "deletions Runways --approve", with(deletionsCommand, arguments));
    for (CLI::App *command : {&arrivals, &changes, &deletions}) {
        addOption(*command, "--stage", "NAME", arguments.stage, "This dedupe stage alone");
        command->add_flag("--local", arguments.local,
                          "This desk's own ledger, whoever runs the stage");
        addLimit(*command, arguments.limit);
    }
    for (CLI::App *command : {&changes, &deletions}) {
        addPositional(*command, "PROCESS", arguments.process, "Process name");
        addOption(*command, "--search", "TEXT", arguments.search,
                  "Only those with this in the key, a field's name or a value")
            ->check(notBlank);
        addOption(*command, "--export", "FILE", arguments.file,
                  "Write JSON Lines, or CSV if the name ends in .csv")
            ->check(notBlank)
            ->excludes("--limit");
        addForce(*command, arguments.force);
    }
    addOption(changes, "--feed", "ID", arguments.feed, "This feed instead of the last")
        ->check(notBlank);
    addOption(changes, "--since", "WHEN", arguments.since,
              "All feeds since a date, a time, or an age such as 12h or 7d")
        ->check(notBlank)
        ->excludes("--feed");
    addChoice(changes, "--change", arguments.change, {"new", "changed", "deleted"},
              "Only this kind");
    addDecision(line, deletions, arguments);

    CLI::App &ignore =
        line.addLocal(line.parser(), "ignore", "Have a dedupe stage ignore a field, in its project",
                      "ignore /exportedAt --config weir.toml", with(ignoreCommand, arguments));
    addPositional(ignore, "POINTER", arguments.pointer, "Such as /exportedAt or /lines/*/at");
    addOption(ignore, "--stage", "NAME", arguments.stage, "The dedupe stage, if there are several");
}

} // namespace weir::app
