#include "core/bus/dialect/names.h"
#include "core/project/builtin/builtin.h"
#include "core/support/text.h"
#include "core/support/threads/event_loop.h"

#include <QDir>
#include <QProcess>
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

constexpr int dataErrorStatus = 65; // EX_DATAERR
constexpr qsizetype maxOutputBytes = dialect::limit::messageBytes;
constexpr qsizetype keptErrorBytes = 3000;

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

void killGroup(QProcess &process, [[maybe_unused]] qint64 id)
{
#ifdef Q_OS_UNIX
    if (id > 0)
        ::kill(-pid_t(id), SIGKILL);
#endif
    process.kill();
    process.waitForFinished();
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

class Command : public Handler
{
public:
    Command(QString program, const Settings &settings)
        : m_program(std::move(program)), m_name(oneLine(settings.command.front(), 200)),
          m_folder(QString::fromStdString(settings.folder))
    {
        for (std::size_t i = 1; i < settings.command.size(); ++i)
            m_arguments << QString::fromStdString(settings.command[i]);
        for (const QString &name : m_environment.keys()) {
            const bool isPassed =
                std::ranges::count(settings.passedVariables, name.toStdString()) > 0;
            if (name.startsWith("WEIR_PROPERTY_")
                || (!isPassed && holdsSecret(name, m_environment.value(name), settings)))
                m_environment.remove(name);
        }
    }

    Handled handle(const Message &message, HandlerContext &context) override
    {
        QEventLoop loop;
        QByteArray errors;
        QProcess process;
        QObject::connect(&process, &QProcess::finished, &loop, &QEventLoop::quit);
        QObject::connect(&process, &QProcess::readyReadStandardOutput, &loop, [&] {
            if (process.bytesAvailable() > maxOutputBytes)
                loop.quit();
        });
        // The end of a long complaint says most, as in a stack trace.
        QObject::connect(&process, &QProcess::readyReadStandardError, &loop, [&] {
            errors = (errors + process.readAllStandardError()).right(keptErrorBytes);
        });
        if (!start(process, message, context))
            return transientFailure(
                "CommandFailed",
                fmt::format("Cannot start {}: {}.", m_name, process.errorString().toStdString()));
        const qint64 group = process.processId();
        runUnlessStopped(loop, context.stop());

        const bool hasEnded = process.state() == QProcess::NotRunning;
        killGroup(process, group); // Also what a command that has ended left running.
        if (process.bytesAvailable() > maxOutputBytes)
            return permanentFailure(
                "OutputTooLarge",
                fmt::format("{} wrote more than the {} bytes that a message may have.", m_name,
                            grouped(maxOutputBytes)));
        const std::string complaint = QString::fromUtf8(errors).trimmed().toStdString();
        if (!hasEnded)
            return transientFailure("Stopped", complaint);
        WEIR_TRY(verdictOf(process, complaint));
        if (const QByteArray output = process.readAllStandardOutput(); !output.isEmpty())
            context.publish(followUp(message, output.toStdString()));
        return {};
    }

private:
    bool start(QProcess &process, const Message &message, const HandlerContext &context) const
    {
        giveOwnGroup(process);
        process.setWorkingDirectory(m_folder);
        process.setProcessEnvironment(environmentFor(message, context));
        if (!context.hasDestination())
            process.setStandardOutputFile(QProcess::nullDevice());
        process.start(m_program, m_arguments);
        if (!process.waitForStarted())
            return false;
        process.write(QByteArray::fromStdString(message.body().bytes));
        process.closeWriteChannel();
        return true;
    }

    // The prefix keeps a sender from setting PATH or LD_PRELOAD.
    QProcessEnvironment environmentFor(const Message &message, const HandlerContext &context) const
    {
        static const QRegularExpression unusual("[^A-Za-z0-9_]");
        QProcessEnvironment environment = m_environment;
        const auto set = [&environment](const std::string &name, const std::string &value) {
            environment.insert("WEIR_" + QString::fromStdString(name).replace(unusual, "_"),
                               QString::fromStdString(value).remove(QChar(0)));
        };
        for (const auto &[name, value] : message.properties())
            set("PROPERTY_" + name, value.toText());
        set("MESSAGE_ID", message.field(Message::Field::MessageId).toText());
        set("CONTENT_TYPE", message.field(Message::Field::ContentType).toText());
        set("ATTEMPT", std::to_string(context.attempt()));
        set("IDEMPOTENCY_KEY", context.idempotencyKey());
        return environment;
    }

    Handled verdictOf(const QProcess &process, const std::string &complaint) const
    {
        const std::string tail = complaint.empty() ? "." : ": " + complaint;
        if (process.exitStatus() == QProcess::CrashExit)
            return transientFailure("CommandCrashed", fmt::format("{} crashed{}", m_name, tail));
        if (process.exitCode() == 0)
            return {};
        const std::string exit =
            fmt::format("{} exited with {}{}", m_name, process.exitCode(), tail);
        if (process.exitCode() == dataErrorStatus)
            return permanentFailure("CommandRejected", complaint.empty() ? exit : complaint);
        return transientFailure("CommandFailed", exit);
    }

    QString m_program;
    std::string m_name;
    QString m_folder;
    QStringList m_arguments;
    QProcessEnvironment m_environment = QProcessEnvironment::systemEnvironment();
};

} // namespace

Result<std::unique_ptr<Handler>> makeCommand(const Settings &settings)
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
    return std::make_unique<Command>(program, settings);
}

} // namespace weir::handlers
