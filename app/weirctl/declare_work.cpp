#include "app/weirctl/command_line.h"

#include <QByteArray>

namespace weir::app {
namespace {

void addSend(CommandLine &line)
{
    auto &arguments = line.hold<SendArguments>();
    CLI::App &command = line.add(
        line.parser(), "send", "Send the records of CSV, JSON or JSON Lines files, or whole files",
        "send dedupe-queue runways.csv --process Runways --key id", with(sendCommand, arguments));
    addOperand(command, "ENTITY", arguments.entity, "Queue or topic")->required();
    addOperand(command, "PATH", arguments.paths, "Files or folders; - is standard input")
        ->required();
    CLI::Option *process = addOption(command, "--process", "NAME", arguments.process,
                                     "Name of the feed, sent as ProcessName");
    CLI::Option *key =
        addOption(
            command, "--key", "FIELD", arguments.records.keyFields,
            "Column, field or JSON pointer sent as PrimaryKey; repeat it for a key of several")
            ->allow_extra_args(false);
    process->needs(key);
    line.addConfirmation(command);
    key->needs(process);
    addOption(command, "--encoding", "NAME", arguments.records.encoding,
              "Code page of a file that is not Unicode, such as windows-1252")
        ->needs(key);
    addOption(command, "--separator", "CHAR", arguments.records.separator,
              "What separates a table's cells, if Weir does not find it")
        ->needs(key);
    addOption(command, "--records", "POINTER", arguments.records.records,
              "Where a JSON file has its array of records, such as /items")
        ->needs(key);
    addOption(command, "--sheet", "NAME", arguments.records.sheet, "The sheet of a workbook")
        ->needs(key);
    command
        .add_flag("--snapshot", arguments.isSnapshot,
                  "The files are the whole process, so keys that they lack are gone")
        ->needs(key);
    command.add_flag("--dry-run", arguments.dryRun, "Say what would change, and send nothing");
    command.add_flag("--yes", arguments.yes, "Do not ask if the process is known by another key");
    CLI::Option *one = addOption(command, "--session", "ID", arguments.session,
                                 "Put every message into this message session")
                           ->check(notBlank);
    addOption(command, "--session-buckets", "N", arguments.sessionBuckets,
              "Spread the keys over so many sessions; 0 gives each its own")
        ->check(within(0, 1'000'000))
        ->needs(key)
        ->excludes(one);
}

void addRun(CommandLine &line)
{
    auto &arguments = line.hold<RunArguments>();
    CLI::App &command = line.add(line.parser(), "run", "Run the project's stages",
                                 "run --until-idle", with(runCommand, arguments));
    line.addConfirmation(command);
    command.add_flag("--until-idle", arguments.untilIdle,
                     "Stop once the inputs are empty, locked messages included");
    addOption(command, "--only", "NAME", arguments.only, "Run this stage alone; may be repeated");
    addOption(command, "--metrics", "[HOST:]PORT", arguments.metricsAddress,
              "Serve /metrics and /healthz; on loopback unless a host is given")
        ->check(notBlank);
}

void addQuery(CommandLine &line)
{
    auto &arguments = line.hold<QueryArguments>();
    CLI::App &command = line.add(line.parser(), "query", "Search the read model",
                                 "query flood cellar", with(queryCommand, arguments));
    addOperand(command, "TEXT", arguments.words, "Words that must all occur")->required();
    command.add_flag("--all", arguments.all, "Also what failed validation");
    command.add_flag("--local", arguments.local, "This data folder's own, whoever runs consumers");
    addLimit(command, arguments.limit);
}

void addSimulate(CommandLine &line)
{
    auto &arguments = line.hold<SimulateArguments>();
    CLI::App &command = line.add(
        line.parser(), "simulate", "Set synchronous beside event-driven processing, on no bus",
        "simulate --arrival 13 --service-ms 100 --consumers 3 --failure 0.07",
        with(simulateCommand, arguments));
    addOption(command, "--arrival", "PER_S", arguments.arrival,
              "Documents a second, at random times (13)");
    addOption(command, "--service-ms", "MS", arguments.serviceMs,
              "The mean time of one attempt (100)");
    addOption(command, "--service", "exponential|fixed", arguments.service,
              "How attempts vary (exponential)")
        ->check(CLI::IsMember({"exponential", "fixed"}).description(""));
    addOption(command, "--consumers", "N", arguments.consumers,
              "Workers on the event-driven side (4)");
    addOption(command, "--sync-workers", "N", arguments.syncWorkers,
              "Workers on the synchronous side (1)");
    addOption(command, "--failure", "0..1", arguments.failure,
              "The chance that an attempt fails (0)");
    addOption(command, "--max-deliveries", "N", arguments.maxDeliveries,
              "Attempts before a dead letter (10)");
    command.add_flag("--no-retry", arguments.noRetry, "Dead-letter a failure at once");
    addOption(command, "--seconds", "S", arguments.seconds, "Simulated time (60)");
    addOption(command, "--seed", "N", arguments.seed, "The same seed gives the same run (1)")
        ->check([](const std::string &text) {
            return QByteArray::number(QByteArray::fromStdString(text).toULongLong()) == text.c_str()
                       ? ""
                       : "it must be a whole number from 0 to 18446744073709551615";
        });
    addOption(command, "--scenario", "FILE", arguments.file,
              "Start from a scenario saved by the window");
    addOption(command, "--target-ms", "MS", arguments.targetMs,
              "Also find the workers that finish 95% so soon");
}

void addKeyTransfers(CommandLine &line, CLI::App &keys)
{
    auto &arguments = line.hold<KeyTransferArguments>();
    CLI::App &out = line.add(keys, "export", "Write a stage's keys to a file",
                             "keys export keys.jsonl", with(exportKeysCommand, arguments));
    CLI::App &in =
        line.add(keys, "import", "Take keys from an export, or from a table of bodies in Azure",
                 "keys import keys.jsonl", with(importKeysCommand, arguments));
    for (CLI::App *command : {&out, &in}) {
        addOperand(*command, "FILE", arguments.file, "JSON Lines")->required(command == &out);
        addOption(*command, "--stage", "NAME", arguments.stage,
                  "The dedupe stage, if there are several");
    }
    addForce(out, arguments.force);
    CLI::Option *table =
        addOption(in, "--table", "NAME", arguments.table,
                  "With the process in PartitionKey, the key in RowKey and the body in JsonText");
    addOption(in, "--table-variable", "NAME", arguments.variable,
              "The environment variable with its connection string (as the stage's)")
        ->needs(table);
    in.add_flag("--from-elsewhere", arguments.fromElsewhere,
                "Accept keys that were judged on another bus or by another stage")
        ->excludes(table);
    line.addConfirmation(in);
}

void addKeys(CommandLine &line)
{
    auto &arguments = line.hold<KeysArguments>();
    CLI::App &keys = line.group("keys", "Read, reset or move dedupe state");
    CLI::App &show = line.add(keys, "show",
                              "List the processes or the keys of one, or show a key's last content",
                              "keys show Runways 269408", with(showKeysCommand, arguments));
    CLI::App &forget =
        line.add(keys, "forget",
                 "Let the next message for a key, or for each key of a process, through as new",
                 "keys forget Runways 269408", with(forgetKeysCommand, arguments));
    line.addConfirmation(forget);
    for (CLI::App *command : {&show, &forget}) {
        addOperand(*command, "PROCESS", arguments.process, "Process name")
            ->required(command == &forget);
        command
            ->add_option_function<std::string>(
                "KEY", [&arguments](const std::string &key) { arguments.key = key; }, "Primary key")
            ->type_name("");
        addOption(*command, "--stage", "NAME", arguments.stage, "This dedupe stage alone");
        command->add_flag("--local", arguments.local,
                          "This desk's own state, whoever runs the stage");
    }
    addKeyTransfers(line, keys);
}

void addMetrics(CommandLine &line)
{
    auto &hours = line.hold<std::optional<double>>();
    CLI::App &command =
        line.add(line.parser(), "metrics", "Show what the stages have done, over all runs",
                 "metrics --hours 24", with(metricsCommand, hours));
    addOption(command, "--hours", "H", hours, "Only in the last so many, up to 720")
        ->check(within(0.0, 720.0));
}

} // namespace

void declareWorkCommands(CommandLine &line)
{
    addSend(line);
    addRun(line);
    addMetrics(line);
    addKeys(line);
    addQuery(line);
    addSimulate(line);
}

} // namespace weir::app
