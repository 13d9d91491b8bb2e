#include "core/project/builtin/command_lines.h"
#include "core/project/builtin/command_process.h"
#include "core/support/text.h"
#include "core/support/threads/event_loop.h"

#include <QRandomGenerator>

namespace weir::handlers {
namespace {

constexpr qsizetype longestLineBytes = 16 << 20;
constexpr int timeToExitMs = 500; // The pool waits a second for its threads.

/// A running program, which is asked about one message at a time.
class Child
{
public:
    using Answer = Result<json::Node>;

    explicit Child(const CommandProgram &program) : m_program(program), m_process(program)
    {
        QObject::connect(&m_process, &QProcess::finished, &m_loop, &QEventLoop::quit);
        QObject::connect(&m_process, &QProcess::readyReadStandardOutput, &m_loop,
                         [this] { readLines(); });
    }

    // The end of its input asks it to exit.
    ~Child()
    {
        m_process.closeWriteChannel();
        m_process.waitForFinished(timeToExitMs);
    }

    bool isRunning() const { return m_process.state() != QProcess::NotRunning; }

    /// After a failure it no longer runs.
    tl::expected<Answer, HandlerFailure> ask(const Message &message, const HandlerContext &context)
    {
        if (!isRunning())
            WEIR_TRY(m_process.launch());
        // Random, so that no earlier answer and no body that it prints can pass for this one.
        m_id = fmt::format("{:016x}", QRandomGenerator::global()->generate64());
        m_process.clearComplaint();
        m_process.write(QByteArray::fromStdString(lines::requestFor(m_id, message, context)));
        while (!m_answer && isRunning() && !m_hasOverflowed && !context.stop().stop_requested())
            runUnlessStopped(m_loop, context.stop());
        if (!m_answer && !isRunning() && !m_hasOverflowed)
            takeLine(std::exchange(m_line, {}));
        if (!m_answer)
            return tl::unexpected(giveUp());
        return *std::exchange(m_answer, {});
    }

private:
    void readLines()
    {
        const QByteArray bytes = m_process.readAllStandardOutput();
        for (qsizetype start = 0; start < bytes.size() && !m_hasOverflowed;) {
            const qsizetype lineBreak = bytes.indexOf('\n', start);
            const qsizetype end = lineBreak < 0 ? bytes.size() : lineBreak + 1;
            m_line.append(bytes.constData() + start, end - start);
            start = end;
            m_hasOverflowed = m_line.size() > longestLineBytes;
            if (lineBreak >= 0 && !m_hasOverflowed)
                takeLine(std::exchange(m_line, {}));
        }
        if (m_answer || m_hasOverflowed)
            m_loop.quit();
    }

    void takeLine(const QByteArray &line)
    {
        if (!m_answer)
            m_answer = lines::answerIn({line.constData(), std::size_t(line.size())}, m_id);
        if (!m_answer)
            m_process.addToComplaint(line);
    }

    HandlerFailure giveUp()
    {
        const bool hasEnded = !isRunning();
        m_process.killGroup();
        if (m_hasOverflowed)
            return {FailureKind::Permanent, "OutputTooLarge",
                    fmt::format("{} wrote a line of more than {} MiB.", m_program.name,
                                longestLineBytes >> 20)};
        m_process.addToComplaint(m_line);
        HandlerFailure failure = m_process.ending(" before it answered");
        if (!hasEnded) {
            const std::string said = m_process.complaint();
            failure.reason = "Stopped";
            failure.description = fmt::format(
                "{} had not answered. An answer is a line of its own with the 'id' and an "
                "'outcome', and must be flushed.{}{}",
                m_program.name, said.empty() ? "" : " It printed: ", said);
        }
        return failure;
    }

    const CommandProgram &m_program;
    std::string m_id;
    QByteArray m_line; ///< As far as it has come.
    bool m_hasOverflowed = false;
    std::optional<Answer> m_answer;
    QEventLoop m_loop;
    CommandProcess m_process; ///< Last, since it signals while it is destroyed.
};

class PersistentCommand : public Handler
{
public:
    explicit PersistentCommand(CommandProgram program) : m_program(std::move(program)) {}

    Handled handle(const Message &message, HandlerContext &context) override
    {
        // A program that has served other messages may end for reasons of its own, even as this
        // one is written to it. Only the failure of a new one counts against the message.
        const bool hasServed = m_child.has_value();
        auto answer = ask(message, context);
        if (!answer && hasServed && !context.stop().stop_requested())
            answer = ask(message, context);
        WEIR_TRY(answer);

        Result<Handled> verdict =
            *answer ? lines::follow(**answer, message, context) : Failure(answer->error());
        if (!verdict)
            return transientFailure("CommandAnswerInvalid",
                                    fmt::format("The answer of {}: {}", m_program.name,
                                                m_program.withoutSecrets(verdict.error().message)));
        if (!*verdict) {
            HandlerFailure &failure = verdict->error();
            failure.reason = oneLine(m_program.withoutSecrets(failure.reason), 200);
            failure.description = shortened(m_program.withoutSecrets(failure.description), 3000);
        }
        return std::move(*verdict);
    }

private:
    tl::expected<Child::Answer, HandlerFailure> ask(const Message &message,
                                                    const HandlerContext &context)
    {
        if (!m_child)
            m_child.emplace(m_program);
        auto answer = m_child->ask(message, context);
        if (!m_child->isRunning())
            m_child.reset();
        return answer;
    }

    CommandProgram m_program;
    std::optional<Child> m_child;
};

} // namespace

std::unique_ptr<Handler> makePersistentCommand(CommandProgram program)
{
    return std::make_unique<PersistentCommand>(std::move(program));
}

} // namespace weir::handlers
