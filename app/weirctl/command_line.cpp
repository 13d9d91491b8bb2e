#include "app/weirctl/command_line.h"

#include "app/console.h"
#include "app/stop_signals.h"
#include "app/suggestion.h"
#include "app/weirctl/terminal.h"
#include "core/project/profiles/sign_in.h"
#include "core/project/workspace/looking.h"

#include <QString>

namespace weir::app {

namespace {

std::string adviceOnMissing(const Invocation &invocation, const std::string &entity)
{
    const auto &here = *invocation.workspace;
    if (entity.empty() || here.project().entity(entity))
        return here.usesSandbox() || !here.checkProjectChosen()
                   ? ""
                   : " 'weirctl topology apply' creates what the project declares.";
    std::vector<std::string> names;
    for (const dialect::EntitySettings &declared : here.project().entities)
        names.push_back(declared.path);
    for (const dialect::EntityStatus &listed : workspace::readEntities(here, invocation.stop)
                                                   .value_or(std::vector<dialect::EntityStatus>()))
        names.push_back(listed.settings.path);
    for (const std::string &name : names) { // A subscription by its short name.
        if (name.find('/') != std::string::npos
            && caseFolded(name).ends_with('/' + caseFolded(entity.substr(entity.rfind('/') + 1)))
            && !equalIgnoringCase(name, entity))
            return fmt::format(" Did you mean '{}'?", oneLine(name, 300));
    }
    return didYouMean(entity, names);
}

} // namespace

CommandLine::CommandLine()
{
    m_parser.fallthrough()->require_subcommand(1);
    m_parser.footer("Example:\n  weirctl status\nExit status: 0 done, 1 failed or partly done, 2 "
                    "bad usage or input.");
    addGlobalOptions(m_parser, choices());
    m_parser.add_flag("--json", m_invocation.json, "Print results as JSON");
    declareWorkCommands(*this);
    declareLedgerCommands(*this);
    declareTeamCommands(*this);
    declareJobCommands(*this);
    declareBusCommands(*this);
    declareFolderCommands(*this);
}

int CommandLine::execute(int argc, char **argv)
{
    if (argc == 1) {
        writeText(stderr, m_parser.help());
        return BadUsage;
    }
    if (const std::optional<int> status = parseArguments(m_parser, argc, argv))
        return *status;
    const SignalStop signalStop;
    m_invocation.stop = signalStop.token();
    m_invocation.remark.warn = [](const std::string &problem) { printWarnings({problem}); };
    choices().askForSecret = [this](const profiles::Profile &profile) {
        return hasKeyboard() ? readLine(fmt::format("The key or password of '{}':", profile.name),
                                        m_invocation.stop, Echo::Off)
                             : std::nullopt;
    };
    const Result<> outcome = m_action(m_invocation);
    if (const Result<> kept = profiles::keepRenewedSignIns(); !kept)
        printWarnings({kept.error().message});
    if (!flushOutput() && outcome)
        return report({ErrorKind::Storage, "Cannot write the results."});
    return outcome ? Done : report(outcome.error());
}

CLI::App &CommandLine::group(const char *name, const char *purpose)
{
    return *m_parser.add_subcommand(name, purpose)->require_subcommand(1);
}

CLI::App &CommandLine::add(CLI::App &parent, const char *name, const char *purpose,
                           const char *example, const Action &action)
{
    return addLocal(
        parent, name, purpose, example, [action, &parent, name](Invocation invocation) -> Result<> {
            WEIR_ASSIGN(invocation.workspace, workspace::Workspace::open(invocation.choices));
            WEIR_TRY(ensureSignedIn(invocation));
            Result<> outcome = action(invocation);
            const CLI::Option *entity = parent.get_subcommand(name)->get_option_no_throw("ENTITY");
            if (!outcome && outcome.error().kind == ErrorKind::NotFound)
                outcome.error().message += adviceOnMissing(
                    invocation, entity && entity->count() > 0 ? entity->results().front() : "");
            return outcome;
        });
}

CLI::App &CommandLine::addLocal(CLI::App &parent, const char *name, const char *purpose,
                                const char *example, const Action &action)
{
    CLI::App *command = parent.add_subcommand(name, purpose);
    command->footer(fmt::format(
        "Example:\n  weirctl {}\n\nThe options of 'weirctl --help' apply too.", example));
    if (&parent != &m_parser && parent.get_subcommands({}).size() == 1) // A group shows its first.
        parent.footer(command->get_footer());
    command->callback([this, action] { m_action = action; });
    return *command;
}

void CommandLine::addConfirmation(CLI::App &command)
{
    addOption(command, "--confirm", "NAME", m_invocation.confirmation,
              "For a production profile: the name that it asks for");
}

void CommandLine::addNote(CLI::App &command)
{
    addNoteText(command, m_invocation.remark.operatorNote, "Why, for the history at every desk");
}

CLI::Option *addNoteText(CLI::App &command, std::string &text, const char *purpose)
{
    return addOption(command, "--note", "TEXT", text, purpose)->check([](const std::string &given) {
        constexpr qsizetype longest = 500;
        return isUtf8(given) && QString::fromStdString(given).size() <= longest
                   ? std::string()
                   : fmt::format("it must be text of up to {} characters", longest);
    });
}

void addPositional(CLI::App &command, const char *name, std::string &value, const char *purpose)
{
    addOperand(command, name, value, purpose)->required()->check(notBlank);
}

void addChoice(CLI::App &command, const char *flag, std::string &value,
               const std::vector<std::string> &choices, const char *purpose)
{
    addOption(command, flag, joined(choices, "|"), value, purpose)
        ->transform(CLI::IsMember(choices, CLI::ignore_case).description(""));
}

void addLimit(CLI::App &command, std::int64_t &limit)
{
    addOption(command, "--limit", "N", limit, "At most so many; all by default")
        ->check(within(std::int64_t(0), INT64_MAX));
}

void addForce(CLI::App &command, bool &force)
{
    command.add_flag("--force", force, "Replace the file if it exists, without asking");
}

} // namespace weir::app
