#include "core/support/os/child_process.h"

#include <QDir>
#include <QRegularExpression>

#include <bit>
#include <optional>
#include <utility>
#include <windows.h>

namespace weir::os {
namespace {

bool isBatchFile(const QString &program)
{
    return program.endsWith(".cmd", Qt::CaseInsensitive)
           || program.endsWith(".bat", Qt::CaseInsensitive);
}

/// cmd.exe has rules of its own, under which no quoting keeps ", % or a line break as text.
std::optional<QString> batchCommandLine(const QString &program, QStringList words)
{
    static const QRegularExpression unsafe("[\"%\r\n]");
    static const QRegularExpression plain(R"(\A[\w./:\\-]+\z)");
    static const QRegularExpression lastBackslashes(R"((\\+)\z)");
    words.prepend(QDir::toNativeSeparators(program));
    for (QString &word : words) {
        if (word.contains(unsafe))
            return std::nullopt;
        if (!word.contains(plain))
            word = '"' + word.replace(lastBackslashes, R"(\1\1)") + '"';
    }
    return "/d /v:off /s /c \"" + words.join(' ') + '"';
}

QString commandInterpreter()
{
    wchar_t folder[MAX_PATH];
    return QString::fromWCharArray(folder, GetSystemDirectoryW(folder, MAX_PATH)) + "\\cmd.exe";
}

// Python would read and write a pipe in the legacy code page, and so garble a message.
QProcessEnvironment withUtf8Pipes(QProcessEnvironment environment)
{
    const QString name = "PYTHONIOENCODING";
    if (!environment.inheritsFromParent() && !environment.contains(name))
        environment.insert(name, "utf-8");
    return environment;
}

/// Its processes end when its handle is closed, as it is when Weir dies.
HANDLE createJob()
{
    const HANDLE job = CreateJobObjectW(nullptr, nullptr);
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    return job;
}

} // namespace

bool ChildProcess::launch(const QString &program, const QStringList &arguments)
{
    killGroup();
    const bool isBatch = isBatchFile(program);
    const std::optional<QString> line = isBatch ? batchCommandLine(program, arguments) : QString();
    if (!line) {
        setErrorString("a batch file's path and arguments cannot hold \", % or a line break");
        return false;
    }
    if (isBatch && QDir::fromNativeSeparators(workingDirectory()).startsWith("//")) {
        setErrorString("a batch file cannot work in a share's folder, and would run in Windows's "
                       "own. Map the share to a drive letter, or move the project");
        return false;
    }
    setNativeArguments(*line);
    setProcessEnvironment(withUtf8Pipes(processEnvironment()));
    // It waits until it is in the job, so that no child of its own is left outside.
    const PROCESS_INFORMATION *child = nullptr;
    setCreateProcessArgumentsModifier([&child](CreateProcessArguments *creation) {
        creation->flags |= CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW;
        child = creation->processInformation;
    });
    start(isBatch ? commandInterpreter() : program, isBatch ? QStringList() : arguments);
    setCreateProcessArgumentsModifier({});
    if (!waitForStarted())
        return false;
    const HANDLE job = createJob();
    m_group = std::bit_cast<qintptr>(job);
    if (!AssignProcessToJobObject(job, child->hProcess)) {
        const QString cause = qt_error_string();
        killGroup();
        setErrorString(cause);
        return false;
    }
    ResumeThread(child->hThread);
    return true;
}

void ChildProcess::killGroup()
{
    if (const auto job = std::bit_cast<HANDLE>(std::exchange(m_group, 0)))
        CloseHandle(job);
    kill();
    waitForFinished();
}

QString variableKey(const QString &name)
{
    return name.toUpper();
}

} // namespace weir::os
