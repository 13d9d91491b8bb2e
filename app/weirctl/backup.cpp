#include "core/support/storage/backup.h"
#include "app/weirctl/command.h"
#include "app/weirctl/terminal.h"
#include "core/support/text.h"

namespace weir::app {

Result<> backupCommand(const Invocation &invocation, const std::string &folder)
{
    WEIR_ASSIGN(const std::int64_t files,
                storage::backUp(invocation.choices.folder(), folder, invocation.stop));
    printResult(invocation, json::Node::object().add("folder", folder).add("files", files),
                fmt::format("Backed up {} to '{}'.", counted(files, "file"), folder));
    return {};
}

Result<> restoreBackupCommand(const Invocation &invocation, const std::string &folder)
{
    WEIR_ASSIGN(const storage::Restoration done,
                storage::restore(folder, invocation.choices.folder(), invocation.stop));
    printResult(
        invocation,
        json::Node::object().add("files", done.files).add("set_aside", textOrNull(done.setAside)),
        fmt::format("Restored {}.{}", counted(done.files, "file"),
                    done.setAside.empty() ? ""
                                          : " What was there is now in " + done.setAside + '.'));
    return {};
}

} // namespace weir::app
