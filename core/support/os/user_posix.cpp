#include "core/support/os/user.h"

#include <QDir>
#include <QStandardPaths>

namespace weir::os {

QString userName()
{
    return QFileInfo(QDir::homePath()).owner();
}

QString dataFolder()
{
    return QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/weir";
}

QString settingsFile()
{
    return QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation)
           + "/weir/weir.conf";
}

// Qt knows the state folder only from 6.7 on.
QString logFile()
{
    const QString state = qEnvironmentVariable("XDG_STATE_HOME");
    return (state.isEmpty() ? QDir::homePath() + "/.local/state" : state) + "/weir/weir.log";
}

QString keychainKey(const QString &entry)
{
    return entry;
}

} // namespace weir::os
