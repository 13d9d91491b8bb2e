#pragma once

#include "core/handlers/catalog.h"

#include <QProcess>

// What the two kinds of `command` share.
namespace weir::handlers {

struct CommandProgram
{
    QString path;
    std::string name; ///< For the operator.
    QStringList arguments;
    QString folder;
    QProcessEnvironment environment; ///< Without the secrets that were not passed.
    QByteArrayList secrets;          ///< Those that were.

    static Result<CommandProgram> find(const Settings &settings);
    std::string withoutSecrets(const std::string &said) const;
};

/// One run of a program, in a process group of its own, which ends with this object. Owned by a
/// handler's thread.
class CommandProcess : public QProcess
{
public:
    explicit CommandProcess(const CommandProgram &program);
    ~CommandProcess() override;

    Handled launch();
    /// Also what a program that has ended left running.
    void killGroup();

    /// The end of its standard error, and of what was added.
    std::string complaint() const;
    void addToComplaint(const QByteArray &text);
    void clearComplaint() { m_complaint.clear(); }
    /// How it has ended, as a transient failure. `when` continues "sh exited with 1".
    HandlerFailure ending(std::string_view when = {}) const;

private:
    const CommandProgram &m_program;
    qint64 m_group = 0;
    QByteArray m_complaint;
};

/// It starts the program for its first message.
std::unique_ptr<Handler> makePersistentCommand(CommandProgram program);

} // namespace weir::handlers
