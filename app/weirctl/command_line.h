#pragma once

#include "app/weirctl/command.h"
#include "core/support/text.h"

#include <CLI/CLI.hpp>

// CLI11 is slow to compile, so commands are declared in a few files, apart from their work.
namespace weir::app {

class CommandLine
{
public:
    using Action = std::function<Result<>(const Invocation &)>;

    CommandLine();
    int execute(int argc, char **argv);

    CLI::App &parser() { return m_parser; }
    workspace::Choices &choices() { return m_invocation.choices; }

    /// A command that only has commands under it.
    CLI::App &group(const char *name, const char *purpose);
    CLI::App &add(CLI::App &parent, const char *name, const char *purpose, const char *example,
                  const Action &action);
    /// As `add`, for a command that opens neither the project nor the bus.
    CLI::App &addLocal(CLI::App &parent, const char *name, const char *purpose, const char *example,
                       const Action &action);

    void addConfirmation(CLI::App &command);
    /// For a command that goes into the history.
    void addNote(CLI::App &command);

    /// A place for a command's arguments, which lives as long as this does.
    template<typename Arguments>
    Arguments &hold()
    {
        return *static_cast<Arguments *>(m_held.emplace_back(std::make_shared<Arguments>()).get());
    }

private:
    CLI::App m_parser{
        "Weir without a window: feeds, stages and queues on Azure Service Bus and RabbitMQ.",
        "weirctl"};
    Invocation m_invocation;
    Action m_action;
    std::vector<std::shared_ptr<void>> m_held;
};

void declareBusCommands(CommandLine &line);
void declareWorkCommands(CommandLine &line);
void declareLedgerCommands(CommandLine &line);
void declareTeamCommands(CommandLine &line);
void declareJobCommands(CommandLine &line);
void declareFolderCommands(CommandLine &line);

/// The arguments are read when the command runs. `fixed` tells apart commands that share a
/// function.
template<typename Command, typename Arguments, typename... Fixed>
CommandLine::Action with(Command *command, const Arguments &arguments, Fixed... fixed)
{
    return [command, &arguments, fixed...](const Invocation &invocation) {
        return command(invocation, arguments, fixed...);
    };
}

/// An unset shell variable must not turn a selection into "all".
inline const CLI::Validator notBlank{
    [](const std::string &text) { return trimmed(text).empty() ? "it is empty" : ""; }, ""};

/// A range that the help does not spell out.
template<typename Number>
CLI::Validator within(Number lowest, Number highest)
{
    return CLI::Range(lowest, highest).description("");
}

/// `type` stands for the value in the help.
template<typename Value>
CLI::Option *addOption(CLI::App &command, const char *flag, const std::string &type, Value &value,
                       const char *purpose)
{
    return command.add_option(flag, value, purpose)->type_name(type);
}

/// A value without a flag. Its name says what it is, so the help shows no type.
template<typename Value>
CLI::Option *addOperand(CLI::App &command, const char *name, Value &value, const char *purpose)
{
    return addOption(command, name, "", value, purpose);
}

/// An operand that must be given, and not blank.
void addPositional(CLI::App &command, const char *name, std::string &value, const char *purpose);
void addChoice(CLI::App &command, const char *flag, std::string &value,
               const std::vector<std::string> &choices, const char *purpose);
CLI::Option *addNoteText(CLI::App &command, std::string &text, const char *purpose);
void addLimit(CLI::App &command, std::int64_t &limit);
void addForce(CLI::App &command, bool &force);

} // namespace weir::app
