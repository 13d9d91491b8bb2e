#include "app/weirctl/command.h"

#include <CLI/CLI.hpp>
#include <QCoreApplication>

// The whole command line is declared here, because CLI11 is slow to compile.
namespace weir::app {
namespace {

class CommandLine
{
public:
    CommandLine()
    {
        m_parser.fallthrough()->require_subcommand(1);
        m_parser.footer("Exit status: 0 done, 1 failed or partly done, 2 bad usage or input.");
        addGlobalOptions(m_parser, m_choices);
        m_parser.add_flag("--json", m_invocation.json, "Print results as JSON");
        addSandbox();
        addSend();
        addRun();
        add(m_parser, "status", "Show the counts of every queue and subscription", "status --json",
            statusCommand);
        addPeek();
        addKeys();
        addDeadLetters();
        addQuery();
    }

    int execute(int argc, char **argv)
    {
        if (argc == 1) {
            fmt::print(stderr, "{}", m_parser.help());
            return BadUsage;
        }
        if (const std::optional<int> status = parseArguments(m_parser, argc, argv))
            return *status;
        m_invocation.stop = watchSignals();
        const Result<> outcome =
            workspace::Workspace::open(m_choices).and_then([this](auto workspace) {
                m_invocation.workspace = std::move(workspace);
                return m_action(m_invocation);
            });
        if (std::fflush(stdout) != 0 && outcome && errno != EPIPE)
            return report({ErrorKind::Storage, "Cannot write the results."});
        return outcome ? Done : report(outcome.error());
    }

private:
    using Action = std::function<Result<>(const Invocation &)>;

    CLI::App &add(CLI::App &parent, const char *name, const char *purpose, const char *example,
                  const Action &action)
    {
        CLI::App *command = parent.add_subcommand(name, purpose);
        command->footer(fmt::format(
            "Example:\n  weirctl {}\n\nThe options of 'weirctl --help' apply too.", example));
        command->callback([this, action] { m_action = action; });
        return *command;
    }

    template<typename Arguments>
    static Action with(Result<> (*command)(const Invocation &, const Arguments &),
                       const Arguments &arguments)
    {
        return [command, &arguments](const Invocation &invocation) {
            return command(invocation, arguments);
        };
    }

    void addSandbox()
    {
        CLI::App &command = add(m_parser, "sandbox",
                                "Host the sandbox until stopped, and print its connection string",
                                "sandbox --port 5672", sandboxCommand);
        command
            .add_option_function<int>(
                "--port", [this](int port) { m_choices.sandboxPort = port; },
                "Port on 127.0.0.1; 0 picks a free one")
            ->type_name("N")
            ->check(CLI::Range(0, 65535).description(""));
    }

    void addSend()
    {
        CLI::App &command = add(
            m_parser, "send", "Send the records of CSV, JSON or JSON Lines files, or whole files",
            "send dedupe-queue runways.csv --process Runways --key id", with(sendCommand, m_send));
        command.add_option("ENTITY", m_send.entity, "Queue or topic")->type_name("")->required();
        command.add_option("PATH", m_send.paths, "Files or folders")->type_name("")->required();
        CLI::Option *process =
            command
                .add_option("--process", m_send.process, "Name of the feed, sent as ProcessName")
                ->type_name("NAME");
        CLI::Option *key =
            command.add_option("--key", m_send.keyField, "Column or field sent as PrimaryKey")
                ->type_name("FIELD");
        process->needs(key);
        key->needs(process);
        command
            .add_option("--encoding", m_send.encoding,
                        "Code page of a file that is not Unicode, such as windows-1252")
            ->type_name("NAME")
            ->needs(key);
    }

    void addRun()
    {
        CLI::App &command = add(m_parser, "run", "Run the project's stages", "run --until-idle",
                                with(runCommand, m_run));
        command.add_flag("--until-idle", m_run.untilIdle,
                         "Stop once the inputs are empty, locked messages included");
        command.add_option("--only", m_run.only, "Run this stage alone; may be repeated")
            ->type_name("NAME");
    }

    void addPeek()
    {
        CLI::App &command = add(m_parser, "peek", "Browse messages without locking them",
                                "peek worker-queue --limit 10", with(peekCommand, m_peek));
        command
            .add_option("ENTITY", m_peek.entity,
                        "Queue, TOPIC/Subscriptions/NAME, or either with /$DeadLetterQueue")
            ->type_name("")
            ->required();
        addLimit(command, m_peek.limit);
    }

    static void addLimit(CLI::App &command, std::int64_t &limit)
    {
        command.add_option("--limit", limit, "At most so many; all by default")
            ->type_name("N")
            ->check(CLI::Range(std::int64_t(0), INT64_MAX).description(""));
    }

    void addDeadLetters()
    {
        CLI::App &dlq = *m_parser.add_subcommand("dlq", "Work with dead letters");
        dlq.require_subcommand(1);
        CLI::App &list =
            add(dlq, "list", "List dead letters with their reasons, without locking them",
                "dlq list documents/Subscriptions/validation",
                with(listDeadLettersCommand, m_deadLetters));
        list.add_option("ENTITY", m_deadLetters.entity, "Queue or TOPIC/Subscriptions/NAME")
            ->type_name("")
            ->required();
        list.add_flag("--transfer", m_deadLetters.transfer, "Its transfer dead-letter queue");
        addLimit(list, m_deadLetters.limit);
    }

    void addQuery()
    {
        CLI::App &command = add(m_parser, "query", "Search the read model", "query flood cellar",
                                with(queryCommand, m_query));
        command.add_option("TEXT", m_query.words, "Words that must all occur")
            ->type_name("")
            ->required();
        command.add_flag("--all", m_query.all, "Also what failed validation");
        addLimit(command, m_query.limit);
    }

    void addKeys()
    {
        CLI::App &keys = *m_parser.add_subcommand(
            "keys", "Read or reset dedupe state, also while the engine runs");
        keys.require_subcommand(1);
        CLI::App &show =
            add(keys, "show", "List the processes or the keys of one, or show a key's last content",
                "keys show Runways 269408", with(showKeysCommand, m_keys));
        CLI::App &forget =
            add(keys, "forget",
                "Let the next message for a key, or for each key of a process, through as new",
                "keys forget Runways 269408", with(forgetKeysCommand, m_keys));
        for (CLI::App *command : {&show, &forget}) {
            command->add_option("PROCESS", m_keys.process, "Process name")
                ->type_name("")
                ->required(command == &forget);
            command
                ->add_option_function<std::string>(
                    "KEY", [this](const std::string &key) { m_keys.key = key; }, "Primary key")
                ->type_name("");
            command->add_option("--stage", m_keys.stage, "This dedupe stage alone")
                ->type_name("NAME");
        }
    }

    CLI::App m_parser{"Weir without a window: feeds, stages and queues on Azure Service Bus.",
                      "weirctl"};
    workspace::Choices m_choices;
    Invocation m_invocation;
    Action m_action;
    SendArguments m_send;
    RunArguments m_run;
    PeekArguments m_peek;
    KeysArguments m_keys;
    DeadLetterArguments m_deadLetters;
    QueryArguments m_query;
};

} // namespace
} // namespace weir::app

int main(int argc, char **argv)
{
    int ownArguments = 1; // Qt would take options such as -qmljsdebugger for itself.
    const QCoreApplication application(ownArguments, argv);
    return weir::app::CommandLine().execute(argc, argv);
}
