#include "core/bus/dialect/names.h"
#include "core/project/builtin/builtin.h"
#include "core/project/builtin/command_process.h"
#include "core/support/text.h"
#include "core/support/threads/event_loop.h"

#include <QRegularExpression>

namespace weir::handlers {
namespace {

constexpr int dataErrorStatus = 65; // EX_DATAERR
constexpr qsizetype maxOutputBytes = dialect::limit::messageBytes;

class Command : public Handler
{
public:
    explicit Command(CommandProgram program) : m_program(std::move(program)) {}

    Handled handle(const Message &message, HandlerContext &context) override
    {
        QEventLoop loop;
        CommandProcess process(m_program);
        QObject::connect(&process, &QProcess::finished, &loop, &QEventLoop::quit);
        QObject::connect(&process, &QProcess::readyReadStandardOutput, &loop, [&] {
            if (process.bytesAvailable() > maxOutputBytes)
                loop.quit();
        });
        process.setProcessEnvironment(environmentFor(message, context));
        if (!context.hasDestination())
            process.setStandardOutputFile(QProcess::nullDevice());
        WEIR_TRY(process.launch());
        process.write(QByteArray::fromStdString(message.body().bytes));
        process.closeWriteChannel();
        runUnlessStopped(loop, context.stop());

        const bool hasEnded = process.state() == QProcess::NotRunning;
        process.killGroup();
        if (process.bytesAvailable() > maxOutputBytes)
            return permanentFailure(
                "OutputTooLarge",
                fmt::format("{} wrote more than the {} bytes that a message may have.",
                            m_program.name, grouped(maxOutputBytes)));
        if (!hasEnded)
            return transientFailure("Stopped", process.complaint());
        WEIR_TRY(verdictOf(process));
        if (const QByteArray output = process.readAllStandardOutput(); !output.isEmpty())
            context.publish(followUp(message, output.toStdString()));
        return {};
    }

private:
    // The prefix keeps a sender from setting PATH or LD_PRELOAD.
    QProcessEnvironment environmentFor(const Message &message, const HandlerContext &context) const
    {
        static const QRegularExpression unusual("[^A-Za-z0-9_]");
        QProcessEnvironment environment = m_program.environment;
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

    static Handled verdictOf(const CommandProcess &process)
    {
        const bool hasExited = process.exitStatus() == QProcess::NormalExit;
        if (hasExited && process.exitCode() == 0)
            return {};
        if (!hasExited || process.exitCode() != dataErrorStatus)
            return tl::unexpected(process.ending());
        const std::string complaint = process.complaint();
        return permanentFailure("CommandRejected",
                                complaint.empty() ? process.ending().description : complaint);
    }

    CommandProgram m_program;
};

} // namespace

Result<std::unique_ptr<Handler>> makeCommand(const Settings &settings)
{
    WEIR_ASSIGN(CommandProgram program, CommandProgram::find(settings));
    if (settings.isPersistent)
        return makePersistentCommand(std::move(program));
    return std::make_unique<Command>(std::move(program));
}

} // namespace weir::handlers
