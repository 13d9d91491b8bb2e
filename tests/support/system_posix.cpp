#include "tests/support/system.h"

#include <QAbstractSocket>
#include <QFile>

#include <csignal>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>

namespace weir::testing {

bool isWindows()
{
    return false;
}

void startOnLinux(QProcess &process, const QString &program, const QStringList &arguments)
{
    process.start(program, arguments);
}

void limitFileSize(QProcess &process, std::uint64_t bytes)
{
    process.setChildProcessModifier(
        [limit = rlimit{bytes, bytes}] { setrlimit(RLIMIT_FSIZE, &limit); });
}

namespace {

// To `kill`, 0 is every process of our group.
void sendSignal(qint64 process, int signal)
{
    if (process > 0)
        kill(pid_t(process), signal);
}

} // namespace

void askToStop(qint64 process)
{
    sendSignal(process, SIGTERM);
}

void askToReload(qint64 process)
{
    sendSignal(process, SIGHUP);
}

void suspend(qint64 process)
{
    sendSignal(process, SIGSTOP);
}

void resume(qint64 process)
{
    sendSignal(process, SIGCONT);
}

// One that has ended has no command line, even before its parent has noticed.
bool isAlive(qint64 process)
{
    QFile line(QString("/proc/%1/cmdline").arg(process));
    return line.open(QFile::ReadOnly) && !line.readAll().isEmpty();
}

void shutDownWriting(const QAbstractSocket &socket)
{
    shutdown(int(socket.socketDescriptor()), SHUT_WR);
}

bool isPrivate(const std::string &path)
{
    struct stat status = {};
    return stat(path.c_str(), &status) == 0
           && (status.st_mode & ACCESSPERMS) == (S_ISDIR(status.st_mode) ? 0700 : 0600);
}

std::string makePipe(const std::string &path)
{
    return mkfifo(path.c_str(), 0600) == 0 ? path : "";
}

} // namespace weir::testing
