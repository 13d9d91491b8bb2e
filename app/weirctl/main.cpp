#include "app/weirctl/command.h"
#include "core/base/text.h"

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
        addTopology();
        addSend();
        addRun();
        add(m_parser, "status", "Show the counts of every queue and subscription", "status --json",
            statusCommand);
        addPeek();
        addKeys();
        addDeadLetters();
        addQuery();
        addSimulate();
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

    void addTopology()
    {
        CLI::App &topology =
            *m_parser.add_subcommand("topology", "Give the bus the project's entities");
        topology.require_subcommand(1);
        add(topology, "apply",
            "Create what is missing and report what differs; change and delete nothing",
            "topology apply --dry-run", with(applyTopologyCommand, m_topology))
            .add_flag("--dry-run", m_topology.dryRun, "Only report");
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

    static void addSelection(CLI::App &command, DeadLetterArguments &arguments)
    {
        command.add_option("ENTITY", arguments.entity, "Queue or TOPIC/Subscriptions/NAME")
            ->type_name("")
            ->required();
        command
            .add_flag("--collected", arguments.collected,
                      "The queue itself, which collects the dead letters of others")
            ->excludes(command.add_flag("--transfer", arguments.transfer,
                                        "Its transfer dead-letter queue"));
        command.add_option("--where", arguments.where, "Only those that this SQL filter selects")
            ->type_name("EXPR")
            ->check(notBlank);
        command
            .add_option("--contains", arguments.contains,
                        "Only those with this text in body or properties")
            ->type_name("TEXT")
            ->check(notBlank);
        command.add_option("--sequence", arguments.sequences, "Only this one; may be repeated")
            ->type_name("N")
            ->allow_extra_args(false)
            ->delimiter(',')
            ->check(notBlank & CLI::Range(std::int64_t(0), INT64_MAX).description(""));
    }

    /// An unset shell variable must not turn a selection into "all".
    static inline const CLI::Validator notBlank{
        [](const std::string &text) { return trimmed(text).empty() ? "it is empty" : ""; }, ""};

    void addConsent(CLI::App &command)
    {
        command.add_flag("--yes", m_job.yes, "Do not ask");
        command.add_flag("--dry-run", m_job.dryRun, "Show the preview and change nothing");
    }

    void addSending(CLI::App &command)
    {
        addConsent(command);
        command.add_flag("--accept-extra-recipients", m_job.acceptExtraRecipients,
                         "Go on although other subscriptions get copies too");
        addPace(command);
    }

    void addPace(CLI::App &command)
    {
        command.add_option("--rate", m_job.rate, "At most so many a second")
            ->type_name("PER_S")
            ->check(CLI::Range(0.001, 1e9).description(""));
        command
            .add_option("--trial", m_job.trial,
                        "Send so many first, and stop unless they are consumed")
            ->type_name("N")
            ->check(CLI::Range(0, 1'000'000).description(""));
        command
            .add_option("--trial-wait", m_job.trialWait,
                        "How long the trial may take; 60 by default")
            ->type_name("S")
            ->check(CLI::Range(0.0, 86'400.0).description(""));
    }

    void addDeadLetters()
    {
        CLI::App &dlq = *m_parser.add_subcommand("dlq", "Work with dead letters");
        dlq.require_subcommand(1);
        CLI::App &list =
            add(dlq, "list", "List dead letters with their reasons, without locking them",
                "dlq list documents/Subscriptions/validation",
                with(listDeadLettersCommand, m_deadLetters));
        addSelection(list, m_deadLetters);
        addLimit(list, m_deadLetters.limit);
        addSelection(add(dlq, "groups", "Count dead letters by cause", "dlq groups worker-queue",
                         with(groupDeadLettersCommand, m_deadLetters)),
                     m_deadLetters);
        addReplay(dlq);

        CLI::App &discard =
            add(dlq, "discard", "Remove dead letters, keeping a copy of each here",
                "dlq discard worker-queue --sequence 17", with(discardCommand, m_job));
        addSelection(discard, m_job);
        addConsent(discard);
        discard.add_flag("--forget-keys", m_job.forgetKeys,
                         "Let the next snapshot for their keys through dedupe");

        CLI::App &toFile = add(dlq, "export", "Write dead letters to a file, and remove nothing",
                               "dlq export worker-queue letters.jsonl",
                               with(exportDeadLettersCommand, m_deadLetters));
        addSelection(toFile, m_deadLetters);
        toFile.add_option("FILE", m_deadLetters.file, "JSON Lines, or CSV if it ends in .csv")
            ->type_name("")
            ->required();

        CLI::App &fromFile =
            add(dlq, "import", "Send the messages of an export, or of a Service Bus Explorer file",
                "dlq import worker-queue letters.jsonl", with(importCommand, m_job));
        fromFile.add_option("ENTITY", m_job.entity, "Queue, topic or subscription")
            ->type_name("")
            ->required()
            ->check(notBlank);
        fromFile.add_option("FILE", m_job.file, "JSON or JSON Lines")->type_name("")->required();
        addSending(fromFile);
        addHistory(dlq);
    }

    void addReplay(CLI::App &dlq)
    {
        CLI::App &command =
            add(dlq, "replay", "Preview, ask, and send dead letters back to where they failed",
                "dlq replay worker-queue --contains timeout --trial 5 --rate 50",
                with(replayCommand, m_job));
        addSelection(command, m_job);
        command.add_option("--to", m_job.to, "Send them here instead")
            ->type_name("ENTITY")
            ->check(notBlank);
        command.add_option("--set", m_job.set, "Set a property; may be repeated")
            ->type_name("NAME[:TYPE]=VALUE")
            ->allow_extra_args(false);
        command.add_option("--unset", m_job.unset, "Remove a property; may be repeated")
            ->type_name("NAME")
            ->allow_extra_args(false);
        command.add_option("--body", m_job.bodyFile, "A new body, for one message")
            ->type_name("FILE");
        command.add_flag("--include-superseded", m_job.includeSuperseded,
                         "Also those whose key has newer content");
        addSending(command);
    }

    void addHistory(CLI::App &dlq)
    {
        CLI::App &restore = add(dlq, "restore", "Send a job's saved copies to where they came from",
                                "dlq restore 7", with(restoreCommand, m_job));
        CLI::App &resume = add(dlq, "resume", "Finish a job that was stopped or killed",
                               "dlq resume 7", with(resumeCommand, m_job));
        for (CLI::App *command : {&restore, &resume})
            command->add_option("JOB", m_job.job, "Its number in the history")
                ->type_name("")
                ->required();
        addSending(restore);
        addPace(resume);
        resume.add_flag_callback(
            "--full-speed", [this] { m_job.rate = 0; }, "Drop the job's rate limit");
        resume.add_flag("--yes", m_job.yes, "Changes nothing, since a resume never asks");

        CLI::App &history = add(dlq, "history", "Show who did what, when, and to which message",
                                "dlq history 7", with(historyCommand, m_history));
        history.add_option("JOB", m_history.job, "One job, with each of its messages")
            ->type_name("");
        addLimit(history, m_history.limit);
        history.add_flag("--jobs-only", m_history.jobsOnly, "With --json: leave the messages out");
        history
            .add_option("--export", m_history.file, "Write JSON Lines, or CSV if it ends in .csv")
            ->type_name("FILE");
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

    void addSimulate()
    {
        CLI::App &command =
            add(m_parser, "simulate", "Set synchronous beside event-driven processing, on no bus",
                "simulate --arrival 13 --service-ms 100 --consumers 3 --failure 0.07",
                with(simulateCommand, m_simulate));
        const auto option = [&command](const char *flag, const char *type, auto &value,
                                       const char *purpose) {
            return command.add_option(flag, value, purpose)->type_name(type);
        };
        option("--arrival", "PER_S", m_simulate.arrival,
               "Documents a second, at random times (13)");
        option("--service-ms", "MS", m_simulate.serviceMs, "The mean time of one attempt (100)");
        option("--service", "exponential|fixed", m_simulate.service,
               "How attempts vary (exponential)")
            ->check(CLI::IsMember({"exponential", "fixed"}).description(""));
        option("--consumers", "N", m_simulate.consumers, "Workers on the event-driven side (4)");
        option("--failure", "0..1", m_simulate.failure, "The chance that an attempt fails (0)");
        option("--max-deliveries", "N", m_simulate.maxDeliveries,
               "Attempts before a dead letter (10)");
        command.add_flag("--no-retry", m_simulate.noRetry, "Dead-letter a failure at once");
        option("--seconds", "S", m_simulate.seconds, "Simulated time (60)");
        option("--seed", "N", m_simulate.seed, "The same seed gives the same run (1)")
            ->check([](const std::string &text) {
                return QByteArray::number(QByteArray::fromStdString(text).toULongLong())
                               == text.c_str()
                           ? ""
                           : "it must be a whole number from 0 to 18446744073709551615";
            });
        option("--scenario", "FILE", m_simulate.file, "Start from a scenario saved by the window");
        option("--target-ms", "MS", m_simulate.targetMs,
               "Also find the consumers that finish 95% so soon");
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
    TopologyArguments m_topology;
    SendArguments m_send;
    RunArguments m_run;
    PeekArguments m_peek;
    KeysArguments m_keys;
    DeadLetterArguments m_deadLetters;
    JobArguments m_job;
    HistoryArguments m_history;
    QueryArguments m_query;
    SimulateArguments m_simulate;
};

} // namespace
} // namespace weir::app

int main(int argc, char **argv)
{
    int ownArguments = 1; // Qt would take options such as -qmljsdebugger for itself.
    const QCoreApplication application(ownArguments, argv);
    return weir::app::CommandLine().execute(argc, argv);
}
