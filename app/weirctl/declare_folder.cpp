#include "app/weirctl/command_line.h"

namespace weir::app {

void declareFolderCommands(CommandLine &line)
{
    auto &path = line.hold<std::string>();
    CLI::App &init =
        line.addLocal(line.parser(), "init", "Write a commented project file to start from",
                      "init orders.toml", with(initCommand, path));
    addOperand(init, "FILE", path, "A new file (weir.toml)")->check(notBlank);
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
