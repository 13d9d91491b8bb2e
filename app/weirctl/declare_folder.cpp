#include "app/weirctl/command_line.h"

namespace weir::app {

namespace {

void addInit(CommandLine &line)
{
    auto &arguments = line.hold<InitArguments>();
    CLI::App &init =
        line.addLocal(line.parser(), "init", "Write a commented project file to start from",
                      "init orders.toml --from orders.csv", with(initCommand, arguments));
    addOperand(init, "FILE", arguments.file, "A new file (weir.toml)")->check(notBlank);
    CLI::Option *from = addOption(init, "--from", "SAMPLE", arguments.sample,
                                  "Propose a pipeline for the feed that this file is from")
                            ->check(notBlank);
    const auto add = [&](const char *flag, const char *type, auto &value, const char *purpose) {
        return addOption(init, flag, type, value, purpose)->needs(from)->allow_extra_args(false);
    };
    add("--process", "NAME", arguments.process, "In place of the proposed name")->check(notBlank);
    add("--key", "FIELD", arguments.records.keyFields, "In place of the proposed key; repeatable");
    CLI::Option *ignore = add("--ignore", "FIELD", arguments.ignore,
                              "In place of the proposed fields to ignore; repeatable");
    init.add_flag("--ignore-nothing", arguments.ignoresNothing, "Compare every field")
        ->needs(from)
        ->excludes(ignore);
    init.add_flag("--snapshot", arguments.isSnapshot, "Each file is whole, so send deletions")
        ->needs(from);
    add("--watch", "FOLDER", arguments.folder, "Send the files that arrive there")->check(notBlank);
    add("--encoding", "NAME", arguments.records.encoding, "Code page, such as windows-1252");
    add("--separator", "CHARACTER", arguments.records.separator, "Between a table's cells");
    add("--records", "POINTER", arguments.records.records, "Where JSON has its array of records");
    add("--sheet", "NAME", arguments.records.sheet, "Of a workbook");
    init.add_flag("--dry-run", arguments.dryRun, "Show the proposal, and write nothing")
        ->needs(from);
}

} // namespace

void declareFolderCommands(CommandLine &line)
{
    addInit(line);
    auto &path = line.hold<std::string>();
    CLI::App &check = line.addLocal(
        line.parser(), "check", "Check a project file, without a bus and without running anything",
        "check orders.toml", with(checkCommand, path));
    addOperand(check, "FILE", path, "Without it, that of --config, or else weir.toml")
        ->check(notBlank);
    addPositional(
        line.addLocal(line.parser(), "backup",
                      "Copy the data folder as it is at one instant, even while the engine runs",
                      "backup weir-monday", with(backupCommand, path)),
        "FOLDER", path, "A new or empty folder");
    addPositional(line.addLocal(line.parser(), "restore",
                                "Bring a backup back, and set aside what the data folder has",
                                "restore weir-monday", with(restoreBackupCommand, path)),
                  "FOLDER", path, "One that 'weirctl backup' made");
}

} // namespace weir::app
