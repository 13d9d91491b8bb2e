#include "core/project/builtin/command_process.h"

#include "core/project/builtin/masking.h"
#include "core/support/text.h"

#include <QDir>
#include <QRegularExpression>
#include <QStandardPaths>

#ifdef Q_OS_UNIX
#include <csignal>
#include <unistd.h>
#endif
#ifdef Q_OS_LINUX
#include <sys/prctl.h>
#endif

namespace weir::handlers {
namespace {

constexpr qsizetype keptComplaintBytes = 3000;

void giveOwnGroup([[maybe_unused]] QProcess &process)
{
#ifdef Q_OS_UNIX
    process.setChildProcessModifier([] {
        ::setpgid(0, 0);
        ::signal(SIGXFSZ, SIG_DFL);
#ifdef Q_OS_LINUX
        ::prctl(PR_SET_PDEATHSIG, SIGKILL); // Its message is about to go to someone else.
#endif
    });
#endif
}

bool holdsSecret(const QString &name, const QString &value, const Settings &settings)
{
    static const QRegularExpression own(
        R"(\A(WEIR_(BUS|PROXY|TABLE_CONNECTION|SECRET_.*)|AZURE_.*)\z)");
    const bool isProxyWithLogin =
        name.endsWith("_proxy", Qt::CaseInsensitive) && value.contains('@');
    return own.match(name).hasMatch() || isProxyWithLogin
           || settings.secretVariables.contains(name.toStdString());
}

} // namespace

Result<CommandProgram> CommandProgram::find(const Settings &settings)
{
    const QString name = QString::fromStdString(settings.command.front());
    const bool isPath = name.contains('/');
    const QString wanted =
        isPath ? QDir(QString::fromStdString(settings.folder)).absoluteFilePath(name) : name;
    const QString program = QStandardPaths::findExecutable(wanted);
    if (program.isEmpty())
        return fail(ErrorKind::BadInput,
                    isPath ? fmt::runtime("The program {} is missing, or may not be executed.")
                           : fmt::runtime("There is no program '{}' in PATH. A command has no "
                                          "shell, so each argument is an item of the list."),
                    oneLine(QDir::cleanPath(wanted).toStdString(), 300));

    CommandProgram found{.path = program,
                         .name = oneLine(settings.command.front(), 200),
                         .folder = QString::fromStdString(settings.folder),
                         .environment = QProcessEnvironment::systemEnvironment()};
    for (std::size_t i = 1; i < settings.command.size(); ++i)
        found.arguments << QString::fromStdString(settings.command[i]);
    for (const QString &key : found.environment.keys()) {
        const QString value = found.environment.value(key);
        const bool isSecret = holdsSecret(key, value, settings);
        const bool isPassed = std::ranges::count(settings.passedVariables, key.toStdString()) > 0;
        if (key.startsWith("WEIR_PROPERTY_") || (isSecret && !isPassed))
            found.environment.remove(key);
        else if (isSecret && !value.isEmpty())
            found.secrets << value.toUtf8();
    }
    return found;
}

std::string CommandProgram::withoutSecrets(const std::string &said) const
{
    return QString::fromUtf8(masked(QByteArray::fromStdString(said), secrets))
        .trimmed()
        .toStdString();
}

CommandProcess::CommandProcess(const CommandProgram &program) : m_program(program)
{
    giveOwnGroup(*this);
    setWorkingDirectory(program.folder);
    setProcessEnvironment(program.environment);
    connect(this, &QProcess::readyReadStandardError, this,
            [this] { addToComplaint(readAllStandardError()); });
}

CommandProcess::~CommandProcess()
{
    killGroup();
}

Handled CommandProcess::launch()
{
    start(m_program.path, m_program.arguments);
    if (!waitForStarted())
        return tl::unexpected(
            HandlerFailure{.reason = "CommandFailed",
                           .description = fmt::format("Cannot start {}: {}.", m_program.name,
                                                      errorString().toStdString()),
                           .isOutage = true});
    m_group = processId();
    return {};
}

void CommandProcess::killGroup()
{
    [[maybe_unused]] const qint64 group = std::exchange(m_group, 0);
#ifdef Q_OS_UNIX
    if (group > 0)
        ::kill(-pid_t(group), SIGKILL);
#endif
    kill();
    waitForFinished();
}

// The end of a long complaint says most, as in a stack trace. Secrets go before it is cut, since a
// part of one would not be recognised.
void CommandProcess::addToComplaint(const QByteArray &text)
{
    m_complaint = masked(m_complaint + text, m_program.secrets).right(keptComplaintBytes);
}

std::string CommandProcess::complaint() const
{
    return QString::fromUtf8(m_complaint).trimmed().toStdString();
}

HandlerFailure CommandProcess::ending(std::string_view when) const
{
    const bool hasCrashed = exitStatus() == QProcess::CrashExit;
    const std::string said = complaint();
    return {.reason = hasCrashed ? "CommandCrashed" : "CommandFailed",
            .description =
                fmt::format("{} {}{}{}", m_program.name,
                            hasCrashed ? "crashed" : fmt::format("exited with {}", exitCode()),
                            when, said.empty() ? "." : ": " + said)};
}

} // namespace weir::handlers
