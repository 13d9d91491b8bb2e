#pragma once

#include "core/handlers/catalog.h"
#include "core/support/os/child_process.h"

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

/// One run of a program. Owned by a handler's thread.
class CommandProcess : public os::ChildProcess
{
public:
    explicit CommandProcess(const CommandProgram &program);
    ~CommandProcess() override;

    Handled launch();

    /// The end of its standard error, and of what was added.
    std::string complaint() const;
    void addToComplaint(const QByteArray &text);
    void clearComplaint() { m_complaint.clear(); }
    /// How it has ended, as a transient failure. `when` continues "sh exited with 1".
    HandlerFailure ending(std::string_view when = {}) const;

private:
    const CommandProgram &m_program;
    QByteArray m_complaint;
};

/// It starts the program for its first message.
std::unique_ptr<Handler> makePersistentCommand(CommandProgram program);

} // namespace weir::handlers
