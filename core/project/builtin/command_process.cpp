#include "core/project/builtin/command_process.h"

#include "core/project/builtin/masking.h"
#include "core/support/error_text.h"
#include "core/support/text.h"

#include <QDir>
#include <QRegularExpression>
#include <QStandardPaths>

namespace weir::handlers {
namespace {

constexpr qsizetype keptComplaintBytes = 3000;

bool hasVariable(const auto &names, const QString &key)
{
    return std::ranges::any_of(names, [&key](const std::string &name) {
        return os::variableKey(QString::fromStdString(name)) == key;
    });
}

bool holdsSecret(const QString &name, const QString &value, const Settings &settings)
{
    static const QRegularExpression own(
        R"(\A(WEIR_(BUS|PROXY|TABLE_CONNECTION|SECRET_.*)|AZURE_.*)\z)");
    const bool isProxyWithLogin =
        name.endsWith("_proxy", Qt::CaseInsensitive) && value.contains('@');
    return own.match(name).hasMatch() || isProxyWithLogin
           || hasVariable(settings.secretVariables, name);
}

} // namespace

Result<CommandProgram> CommandProgram::find(const Settings &settings)
{
    const QString name = QString::fromStdString(settings.command.front());
    const bool isPath = QDir::fromNativeSeparators(name).contains('/');
    const QString wanted =
        isPath ? QDir(QString::fromStdString(settings.folder)).absoluteFilePath(name) : name;
    // Given a whole path, Qt would not try Windows's endings, such as .exe.
    const QFileInfo file(wanted);
    const QString program = isPath ? QStandardPaths::findExecutable(file.fileName(), {file.path()})
                                   : QStandardPaths::findExecutable(name);
    if (program.isEmpty())
        return fail(ErrorKind::BadInput,
                    isPath ? fmt::runtime("The program {} is missing, or may not be executed. "
                                          "A script may need its interpreter before it.")
                           : fmt::runtime("There is no program '{}' in PATH. A command has no "
                                          "shell, so each argument is an item of the list."),
                    oneLine(QDir::cleanPath(wanted).toStdString(), 300));

    CommandProgram found{.path = program,
                         .name = oneLine(settings.command.front(), 200),
                         .folder = QString::fromStdString(settings.folder),
                         .environment = QProcessEnvironment::systemEnvironment()};
    for (std::size_t i = 1; i < settings.command.size(); ++i)
        found.arguments << QString::fromStdString(settings.command[i]);
    for (const QString &variable : found.environment.keys()) {
        const QString key = os::variableKey(variable);
        const QString value = found.environment.value(key);
        const bool isSecret = holdsSecret(key, value, settings);
        const bool isPassed = hasVariable(settings.passedVariables, key);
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
    setWorkingDirectory(program.folder);
    setProcessEnvironment(program.environment);
    connect(this, &QProcess::readyReadStandardError, this,
            [this] { addToComplaint(readAllStandardError()); });
}

CommandProcess::~CommandProcess()
{
    killGroup(); // Its last complaint needs this object.
}

Handled CommandProcess::launch()
{
    if (!ChildProcess::launch(m_program.path, m_program.arguments))
        return tl::unexpected(HandlerFailure{
            .reason = "CommandFailed",
            .description = fmt::format("Cannot start {}: {}.", m_program.name, errorTextOf(*this)),
            .isOutage = true});
    return {};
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
