#include "app/weirctl/command_line.h"

namespace weir::app {
namespace {

CLI::Option *addSequences(CLI::App &command, DeadLetterArguments &arguments)
{
    return command.add_option("--sequence", arguments.sequences, "Only this one; may be repeated")
        ->type_name("N")
        ->allow_extra_args(false)
        ->delimiter(',')
        ->check(notBlank & CLI::Range(std::int64_t(0), INT64_MAX).description(""));
}

void addSelection(CLI::App &command, DeadLetterArguments &arguments)
{
    command.add_option("ENTITY", arguments.entity, "Queue or TOPIC/Subscriptions/NAME")
        ->type_name("")
        ->required();
    command
        .add_flag("--collected", arguments.collected,
                  "The queue itself, which collects the dead letters of others")
        ->excludes(
            command.add_flag("--transfer", arguments.transfer, "Its transfer dead-letter queue"));
    command.add_option("--where", arguments.where, "Only those that this SQL filter selects")
        ->type_name("EXPR")
        ->check(notBlank);
    command
        .add_option("--contains", arguments.contains,
                    "Only those with this text in body or properties")
        ->type_name("TEXT")
        ->check(notBlank);
    addSequences(command, arguments);
}

template<typename Arguments>
void addConsent(CLI::App &command, Arguments &arguments)
{
    command.add_flag("--yes", arguments.yes, "Do not ask");
    command.add_flag("--dry-run", arguments.dryRun, "Show the preview and change nothing");
    addConfirmation(command, arguments.confirmation);
}

void addPace(CLI::App &command, JobArguments &job)
{
    command.add_option("--rate", job.rate, "At most so many a second")
        ->type_name("PER_S")
        ->check(CLI::Range(0.001, 1e9).description(""));
    command
        .add_option("--trial", job.trial, "Send so many first, and stop unless they are consumed")
        ->type_name("N")
        ->check(CLI::Range(0, 1'000'000).description(""));
    command.add_option("--trial-wait", job.trialWait, "How long the trial may take; 60 by default")
        ->type_name("S")
        ->check(CLI::Range(0.0, 86'400.0).description(""));
}

void addSending(CLI::App &command, JobArguments &job)
{
    addConsent(command, job);
    command.add_flag("--accept-extra-recipients", job.acceptExtraRecipients,
                     "Go on although other subscriptions get copies too");
    addPace(command, job);
}

void addReplay(CommandLine &line, CLI::App &dlq, JobArguments &job)
{
    CLI::App &command = line.add(
        dlq, "replay", "Preview, ask, and send dead letters back to where they failed",
        "dlq replay worker-queue --contains timeout --trial 5 --rate 50", with(replayCommand, job));
    addSelection(command, job);
    command.add_option("--to", job.to, "Send them here instead")
        ->type_name("ENTITY")
        ->check(notBlank);
    command.add_option("--set", job.set, "Set a property; may be repeated")
        ->type_name("NAME[:TYPE]=VALUE")
        ->allow_extra_args(false);
    command.add_option("--unset", job.unset, "Remove a property; may be repeated")
        ->type_name("NAME")
        ->allow_extra_args(false);
    command.add_option("--body", job.bodyFile, "A new body, for one message")->type_name("FILE");
    command.add_flag("--include-superseded", job.includeSuperseded,
                     "Also those whose key has newer content");
    addSending(command, job);
}

void addHistory(CommandLine &line, CLI::App &dlq, JobArguments &job)
{
    CLI::App &restore =
        line.add(dlq, "restore", "Send a job's saved copies to where they came from",
                 "dlq restore 7", with(restoreCommand, job));
    CLI::App &resume = line.add(dlq, "resume", "Finish a job that was stopped or killed",
                                "dlq resume 7", with(resumeCommand, job));
    for (CLI::App *command : {&restore, &resume})
        command->add_option("JOB", job.job, "Its number in the history")->type_name("")->required();
    addSending(restore, job);
    addPace(resume, job);
    resume.add_flag_callback(
        "--full-speed", [&job] { job.rate = 0; }, "Drop the job's rate limit");
    resume.add_flag("--yes", job.yes, "Changes nothing, since a resume never asks");

    auto &audit = line.hold<HistoryArguments>();
    CLI::App &history = line.add(dlq, "history", "Show who did what, when, and to which message",
                                 "dlq history 7", with(historyCommand, audit));
    history.add_option("JOB", audit.job, "One job, with each of its messages")->type_name("");
    addLimit(history, audit.limit);
    history.add_flag("--jobs-only", audit.jobsOnly, "With --json: leave the messages out");
    history.add_option("--export", audit.file, "Write JSON Lines, or CSV if it ends in .csv")
        ->type_name("FILE");
    addForce(history, audit.force);
}

void addPrune(CommandLine &line, CLI::App &dlq)
{
    auto &arguments = line.hold<PruneArguments>();
    CLI::App &command =
        line.add(dlq, "prune", "Delete old finished jobs and their saved copies, for good",
                 "dlq prune --older-than 90 --dry-run", with(pruneCommand, arguments));
    command.add_option("--older-than", arguments.days, "Those that ended so many days ago or more")
        ->type_name("DAYS")
        ->required()
        ->check(notBlank & CLI::Range(0, 36'500).description(""));
    addConsent(command, arguments);
}

void addDeadLetters(CommandLine &line)
{
    auto &letters = line.hold<DeadLetterArguments>();
    auto &job = line.hold<JobArguments>();
    CLI::App &dlq = line.group("dlq", "Work with dead letters");
    CLI::App &list = line.add(
        dlq, "list", "List dead letters with their reasons, without locking them",
        "dlq list documents/Subscriptions/validation", with(listDeadLettersCommand, letters));
    addSelection(list, letters);
    addLimit(list, letters.limit);
    addSelection(line.add(dlq, "groups", "Count dead letters by cause", "dlq groups worker-queue",
                          with(groupDeadLettersCommand, letters)),
                 letters);
    addReplay(line, dlq, job);

    CLI::App &discard =
        line.add(dlq, "discard", "Remove dead letters, keeping a copy of each here",
                 "dlq discard worker-queue --sequence 17", with(discardCommand, job));
    addSelection(discard, job);
    addConsent(discard, job);

    CLI::App &toFile =
        line.add(dlq, "export", "Write dead letters to a file, and remove nothing",
                 "dlq export worker-queue letters.jsonl", with(exportDeadLettersCommand, letters));
    addSelection(toFile, letters);
    addForce(toFile, letters.force);
    toFile.add_option("FILE", letters.file, "JSON Lines, or CSV if it ends in .csv")
        ->type_name("")
        ->required();

    CLI::App &fromFile =
        line.add(dlq, "import", "Send the messages of an export, or of a Service Bus Explorer file",
                 "dlq import worker-queue letters.jsonl", with(importCommand, job));
    fromFile.add_option("ENTITY", job.entity, "Queue, topic or subscription")
        ->type_name("")
        ->required()
        ->check(notBlank);
    fromFile.add_option("FILE", job.file, "JSON or JSON Lines")->type_name("")->required();
    addSending(fromFile, job);
    addHistory(line, dlq, job);
    addPrune(line, dlq);
}

void addSetAside(CommandLine &line)
{
    auto &job = line.hold<JobArguments>();
    CLI::App &cancel =
        line.add(line.group("scheduled", "Work with scheduled messages"), "cancel",
                 "Cancel scheduled messages, keeping a copy of each here",
                 "scheduled cancel orders --sequence 17", with(cancelScheduledCommand, job));
    CLI::App &recover =
        line.add(line.group("deferred", "Work with deferred messages"), "recover",
                 "Send copies of deferred messages as active ones, and remove them",
                 "deferred recover orders --sequence 17", with(recoverDeferredCommand, job));
    for (CLI::App *command : {&cancel, &recover}) {
        addPositional(*command, "ENTITY", job.entity, "Queue, topic or subscription");
        addSequences(*command, job)->required();
        addConsent(*command, job);
    }
    recover.add_flag("--include-superseded", job.includeSuperseded,
                     "Also those whose key has newer content");
    recover.add_flag("--accept-extra-recipients", job.acceptExtraRecipients,
                     "Go on although other subscriptions get copies too");
}

} // namespace

void declareJobCommands(CommandLine &line)
{
    addDeadLetters(line);
    addSetAside(line);
}

} // namespace weir::app
