#pragma once

#include <QProcess>

class QAbstractSocket;

// What tests do differently on each system. The Windows build's tests run under Wine.
namespace weir::testing {

bool isWindows();

/// A program of Linux's, such as a broker. Under Wine it has no standard input.
void startOnLinux(QProcess &process, const QString &program, const QStringList &arguments);
// Only on Linux.
void limitFileSize(QProcess &process, std::uint64_t bytes);
void suspend(qint64 process);
void resume(qint64 process);
/// Gives its path.
std::string makePipe(const std::string &path);

// As SIGTERM and SIGHUP do.
void askToStop(qint64 process);
void askToReload(qint64 process);
bool isAlive(qint64 process);

/// Tells the other end that nothing more will come, and goes on reading.
void shutDownWriting(const QAbstractSocket &socket);
/// Whether other users are kept out of it.
bool isPrivate(const std::string &path);

} // namespace weir::testing

#define WEIR_NOT_ON_WINDOWS(reason)                                                                \
    do {                                                                                           \
        if (weir::testing::isWindows())                                                            \
            QSKIP(reason);                                                                         \
    } while (false)
