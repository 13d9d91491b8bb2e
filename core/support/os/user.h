#pragma once

#include <QString>

// What the system keeps for the user who runs Weir.
namespace weir::os {

QString userName();

// Weir's own, which may not exist yet.
QString dataFolder();
QString settingsFile();
QString logFile();

/// What the keychain calls an entry of Weir's.
QString keychainKey(const QString &entry);

} // namespace weir::os
