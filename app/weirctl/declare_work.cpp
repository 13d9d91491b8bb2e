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
    command.add_option("ENTITY", arguments.entity, "Queue or topic")->type_name("")->required();
    command.add_option("PATH", arguments.paths, "Files or folders")->type_name("")->required();
    CLI::Option *process =
        command.add_option("--process", arguments.process, "Name of the feed, sent as ProcessName")
            ->type_name("NAME");
    CLI::Option *key =
        command.add_option("--key", arguments.keyField, "Column or field sent as PrimaryKey")
            ->type_name("FIELD");
    process->needs(key);
    addConfirmation(command, arguments.confirmation);
    key->needs(process);
    command
        .add_option("--encoding", arguments.encoding,
                    "Code page of a file that is not Unicode, such as windows-1252")
        ->type_name("NAME")
        ->needs(key);
    CLI::Option *one = command
                           .add_option("--session", arguments.session,
                                       "Put every message into this message session")
                           ->type_name("ID")
                           ->check(notBlank);
    command
        .add_option("--session-buckets", arguments.sessionBuckets,
                    "Spread the keys over so many sessions; 0 gives each its own")
        ->type_name("N")
        ->check(CLI::Range(0, 1'000'000).description(""))
        ->needs(key)
        ->excludes(one);
}

void addRun(CommandLine &line)
{
    auto &arguments = line.hold<RunArguments>();
    CLI::App &command = line.add(line.parser(), "run", "Run the project's stages",
                                 "run --until-idle", with(runCommand, arguments));
    addConfirmation(command, arguments.confirmation);
    command.add_flag("--until-idle", arguments.untilIdle,
                     "Stop once the inputs are empty, locked messages included");
    command.add_option("--only", arguments.only, "Run this stage alone; may be repeated")
        ->type_name("NAME");
    command
        .add_option("--metrics", arguments.metricsAddress,
                    "Serve metrics for Prometheus; on loopback unless a host is given")
        ->type_name("[HOST:]PORT")
        ->check(notBlank);
}

void addQuery(CommandLine &line)
{
    auto &arguments = line.hold<QueryArguments>();
    CLI::App &command = line.add(line.parser(), "query", "Search the read model",
                                 "query flood cellar", with(queryCommand, arguments));
    command.add_option("TEXT", arguments.words, "Words that must all occur")
        ->type_name("")
        ->required();
    command.add_flag("--all", arguments.all, "Also what failed validation");
    addLimit(command, arguments.limit);
}

void addSimulate(CommandLine &line)
{
    auto &arguments = line.hold<SimulateArguments>();
    CLI::App &command = line.add(
        line.parser(), "simulate", "Set synchronous beside event-driven processing, on no bus",
        "simulate --arrival 13 --service-ms 100 --consumers 3 --failure 0.07",
        with(simulateCommand, arguments));
    const auto option = [&command](const char *flag, const char *type, auto &value,
                                   const char *purpose) {
        return command.add_option(flag, value, purpose)->type_name(type);
    };
    option("--arrival", "PER_S", arguments.arrival, "Documents a second, at random times (13)");
    option("--service-ms", "MS", arguments.serviceMs, "The mean time of one attempt (100)");
    option("--service", "exponential|fixed", arguments.service, "How attempts vary (exponential)")
        ->check(CLI::IsMember({"exponential", "fixed"}).description(""));
    option("--consumers", "N", arguments.consumers, "Workers on the event-driven side (4)");
    option("--failure", "0..1", arguments.failure, "The chance that an attempt fails (0)");
    option("--max-deliveries", "N", arguments.maxDeliveries, "Attempts before a dead letter (10)");
    command.add_flag("--no-retry", arguments.noRetry, "Dead-letter a failure at once");
    option("--seconds", "S", arguments.seconds, "Simulated time (60)");
    option("--seed", "N", arguments.seed, "The same seed gives the same run (1)")
        ->check([](const std::string &text) {
            return QByteArray::number(QByteArray::fromStdString(text).toULongLong()) == text.c_str()
                       ? ""
                       : "it must be a whole number from 0 to 18446744073709551615";
        });
    option("--scenario", "FILE", arguments.file, "Start from a scenario saved by the window");
    option("--target-ms", "MS", arguments.targetMs,
           "Also find the consumers that finish 95% so soon");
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
        command->add_option("FILE", arguments.file, "JSON Lines")
            ->type_name("")
            ->required(command == &out);
        command->add_option("--stage", arguments.stage, "The dedupe stage, if there are several")
            ->type_name("NAME");
    }
    addForce(out, arguments.force);
    CLI::Option *table =
        in.add_option(
              "--table", arguments.table,
              "With the process in PartitionKey, the key in RowKey and the body in JsonText")
            ->type_name("NAME");
    in.add_option("--table-variable", arguments.variable,
                  "The environment variable with its connection string (as the stage's)")
        ->type_name("NAME")
        ->needs(table);
    in.add_flag("--from-elsewhere", arguments.fromElsewhere,
                "Accept keys that were judged on another bus or by another stage")
        ->excludes(table);
    addConfirmation(in, arguments.confirmation);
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
    addConfirmation(forget, arguments.confirmation);
    for (CLI::App *command : {&show, &forget}) {
        command->add_option("PROCESS", arguments.process, "Process name")
            ->type_name("")
            ->required(command == &forget);
        command
            ->add_option_function<std::string>(
                "KEY", [&arguments](const std::string &key) { arguments.key = key; }, "Primary key")
            ->type_name("");
        command->add_option("--stage", arguments.stage, "This dedupe stage alone")
            ->type_name("NAME");
    }
    addKeyTransfers(line, keys);
}

void addMetrics(CommandLine &line)
{
    auto &arguments = line.hold<MetricsArguments>();
    line.add(line.parser(), "metrics", "Show what the stages have done, over all runs",
             "metrics --hours 24", with(metricsCommand, arguments))
        .add_option("--hours", arguments.hours, "Only in the last so many, up to 720")
        ->type_name("H")
        ->check(CLI::Range(0.0, 720.0).description(""));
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
