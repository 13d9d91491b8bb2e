#pragma once

#include "app/weirctl/command.h"

// The commands that work on a project file or the data folder, and need no bus.
namespace weir::app {

Result<> initCommand(const Invocation &invocation, const std::string &file);
Result<> checkCommand(const Invocation &invocation, const std::string &file);
Result<> backupCommand(const Invocation &invocation, const std::string &folder);
Result<> restoreBackupCommand(const Invocation &invocation, const std::string &folder);

} // namespace weir::app
