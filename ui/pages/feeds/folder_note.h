#pragma once

#include <QString>

namespace weir::ui {

class Console;

/// What there is to say of the folders that the window's project watches for one process.
struct FolderNote
{
    QString watch;   ///< Empty without a folder.
    QString trouble; ///< A folder that is stuck, or else a file that was rejected.

    static FolderNote of(const Console &console, const std::string &process);
};

} // namespace weir::ui
