#include "core/support/os/user.h"

#include <QDir>
#include <QStandardPaths>

#include <windows.h>

#include <lmcons.h>

namespace weir::os {
namespace {

QString inOwnFolder(const char *name)
{
    const QString local = qEnvironmentVariable(
        "LOCALAPPDATA", QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation));
    return QDir::cleanPath(local + "/Weir/" + name);
}

} // namespace

QString userName()
{
    wchar_t name[UNLEN + 1] = {};
    DWORD size = UNLEN + 1;
    GetUserNameW(name, &size);
    return QString::fromWCharArray(name);
}

QString dataFolder()
{
    return inOwnFolder("data");
}

QString settingsFile()
{
    return inOwnFolder("weir.conf");
}

QString logFile()
{
    return inOwnFolder("log/weir.log");
}

// The Credential Manager has one list for all programs, in which QtKeychain names none.
QString keychainKey(const QString &entry)
{
    return "Weir/" + entry;
}

} // namespace weir::os
