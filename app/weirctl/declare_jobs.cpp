#include "app/weirctl/command_line.h"

namespace weir::app {
namespace {

CLI::Option *addSequences(CLI::App &command, DeadLetterArguments &arguments)
{
    return addOption(command, "--sequence", "N", arguments.sequences,
                     "Only this one; may be repeated")
        ->allow_extra_args(false)
        ->delimiter(',')
        ->check(notBlank & within(std::int64_t(0), INT64_MAX));
}

void addQuery(CLI::App &command, DeadLetterArguments &arguments)
{
    addOption(command, "--where", "EXPR", arguments.where,
              "Only those that this SQL filter selects")
        ->check(notBlank);
    addOption(command, "--contains", "TEXT", arguments.contains,
              "Only those with this text in body or properties")
        ->check(notBlank);
    addSequences(command, arguments);
}

void addSelection(CLI::App &command, DeadLetterArguments &arguments)
{
    addOperand(command, "ENTITY", arguments.entity, "Queue or TOPIC/Subscriptions/NAME")
        ->required();
    command
        .add_flag("--collected", arguments.collected,
                  "The queue itself: an error queue, or one that collects dead letters")
        ->excludes(
            command.add_flag("--transfer", arguments.transfer, "Its transfer dead-letter queue"));
    addQuery(command, arguments);
}

template<typename Arguments>
void addConsent(CommandLine &line, CLI::App &command, Arguments &arguments)
{
    command.add_flag("--yes", arguments.yes, "Do not ask");
    command.add_flag("--dry-run", arguments.dryRun, "Show the preview and change nothing");
    line.addConfirmation(command);
    if constexpr (std::is_same_v<Arguments, JobArguments>) // A prune starts no job.
        line.addNote(command);
}

void addPace(CLI::App &command, JobArguments &job)
{
    addOption(command, "--rate", "PER_S", job.rate, "At most so many a second")
        ->check(within(0.001, 1e9));
    addOption(command, "--trial", "N", job.trial,
              "Send so many first, and stop unless they are consumed")
        ->check(within(0, 1'000'000));
    addOption(command, "--trial-wait", "S", job.trialWait,
              "How long the trial may take; 60 by default")
        ->check(within(0.0, 86'400.0));
}

void addSending(CommandLine &line, CLI::App &command, JobArguments &job)
{
    addConsent(line, command, job);
    command
        .add_flag("--accept-extra-recipients", job.acceptExtraRecipients,
                  "Go on although other subscriptions get copies too")
        ->excludes(command.add_flag("--apply-rules", job.applyRules,
                                    "First change their rules, so that they get none"));
    addPace(command, job);
}

void addAcceptUnchecked(CLI::App &command, JobArguments &job)
{
    command.add_flag("--accept-unchecked", job.acceptUnchecked,
                     "Go on although no engine says which are superseded");
}

void addSuperseded(CLI::App &command, JobArguments &job)
{
    command.add_flag("--include-superseded", job.includeSuperseded,
                     "Also those whose key has newer content");
    addAcceptUnchecked(command, job);
}

void addReplay(CommandLine &line, CLI::App &dlq, JobArguments &job)
{
    CLI::App &command =
        line.add(dlq, "replay", "Preview, ask, and send dead letters back to where they failed",
                 "dlq replay worker-queue --contains timeout --trial 5 --rate 50",
                 with(takeOutCommand, job, deadletters::Action::Replay));
    addSelection(command, job);
    addOption(command, "--to", "ENTITY", job.to, "Send them here instead")->check(notBlank);
    addOption(command, "--set", "NAME[:TYPE]=VALUE", job.set, "Set a property; may be repeated")
        ->allow_extra_args(false);
    addOption(command, "--unset", "NAME", job.unset, "Remove a property; may be repeated")
        ->allow_extra_args(false);
    addOption(command, "--body", "FILE", job.bodyFile, "A new body, for one message");
    addOption(command, "--patch", "POINTER=JSON", job.patches,
              "Set a value in each JSON body; may be repeated")
        ->allow_extra_args(false);
    addOption(command, "--replace", "OLD NEW", job.replacements,
              "Replace text in each body; may be repeated")
        ->allow_extra_args(false);
    addSuperseded(command, job);
    addSending(line, command, job);
}

void addHistory(CommandLine &line, CLI::App &dlq, JobArguments &job)
{
    CLI::App &restore =
        line.add(dlq, "restore", "Send a job's saved copies to where they came from",
                 "dlq restore 7", with(restoreCommand, job));
    CLI::App &resume = line.add(dlq, "resume", "Finish a job that was stopped or killed",
                                "dlq resume 7", with(resumeCommand, job));
    for (CLI::App *command : {&restore, &resume})
        addOperand(*command, "JOB", job.job, "Its number in the history")->required();
    addSending(line, restore, job);
    addPace(resume, job);
    line.addNote(resume);
    addAcceptUnchecked(resume, job);
    resume.add_flag_callback(
        "--full-speed", [&job] { job.rate = 0; }, "Drop the job's rate limit");
    resume.add_flag("--yes", job.yes, "Changes nothing, since a resume never asks");

    auto &audit = line.hold<HistoryArguments>();
    CLI::App &history = line.add(dlq, "history", "Show who did what, when, and to which message",
                                 "dlq history 7", with(historyCommand, audit));
    addOperand(history, "JOB", audit.job, "One job, with each of its messages");
    addOption(history, "--find", "TEXT", audit.text,
              "Only jobs with this key, message id or correlation id")
        ->check(notBlank);
    addLimit(history, audit.limit);
    history.add_flag("--jobs-only", audit.jobsOnly, "With --json: leave the messages out");
    history.add_flag("--local", audit.isLocal, "Only this desk's, without asking the bus");
    addOption(history, "--export", "FILE", audit.file,
              "Write this desk's as JSON Lines, or CSV if it ends in .csv");
    addForce(history, audit.force);
}

void addCauseNote(CommandLine &line, CLI::App &dlq)
{
    auto &arguments = line.hold<CauseNoteArguments>();
    CLI::App &command =
        line.add(dlq, "note", "Set, show or clear a note on a cause, for every desk",
                 R"(dlq note orders --reason Timeout --note "Waiting for the fix")",
                 with(noteCauseCommand, arguments));
    addSelection(command, arguments);
    addOption(command, "--reason", "REASON", arguments.reason, "The cause with this reason")
        ->check(notBlank);
    addOption(command, "--description", "TEXT", arguments.description,
              "The cause with this in its description, as 'dlq groups' shows it")
        ->check(notBlank);
    CLI::Option *text = addNoteText(command, arguments.text, "Set this note")->check(notBlank);
    command.add_flag("--clear", arguments.clears, "Remove the note")->excludes(text);
    command.add_flag("--all", arguments.all, "Change each cause that matches, if several do");
}

void addPrune(CommandLine &line, CLI::App &dlq)
{
    auto &arguments = line.hold<PruneArguments>();
    CLI::App &command =
        line.add(dlq, "prune", "Delete old finished jobs and their saved copies, for good",
                 "dlq prune --older-than 90 --dry-run", with(pruneCommand, arguments));
    addOption(command, "--older-than", "DAYS", arguments.days,
              "Those that ended so many days ago or more")
        ->required()
        ->check(notBlank & within(0, 36'500));
    addConsent(line, command, arguments);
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
    addCauseNote(line, dlq);
    addReplay(line, dlq, job);

    CLI::App &discard = line.add(dlq, "discard", "Remove dead letters, keeping a copy of each here",
                                 "dlq discard worker-queue --sequence 17",
                                 with(takeOutCommand, job, deadletters::Action::Discard));
    addSelection(discard, job);
    addConsent(line, discard, job);

    CLI::App &toFile =
        line.add(dlq, "export", "Write dead letters to a file, and remove nothing",
                 "dlq export worker-queue letters.jsonl", with(exportDeadLettersCommand, letters));
    addSelection(toFile, letters);
    addForce(toFile, letters.force);
    addOperand(toFile, "FILE", letters.file, "JSON Lines, or CSV if it ends in .csv")->required();

    CLI::App &fromFile =
        line.add(dlq, "import", "Send the messages of an export, or of a Service Bus Explorer file",
                 "dlq import worker-queue letters.jsonl", with(importCommand, job));
    addOperand(fromFile, "ENTITY", job.entity, "Queue, topic or subscription")
        ->required()
        ->check(notBlank);
    addOperand(fromFile, "FILE", job.file, "JSON or JSON Lines")->required();
    addSending(line, fromFile, job);
    addHistory(line, dlq, job);
    addPrune(line, dlq);
}

void addSetAside(CommandLine &line)
{
    auto &job = line.hold<JobArguments>();
    CLI::App &cancel = line.add(line.group("scheduled", "Work with scheduled messages"), "cancel",
                                "Cancel scheduled messages, keeping a copy of each here",
                                "scheduled cancel orders --sequence 17",
                                with(takeSetAsideCommand, job, deadletters::Action::Discard));
    CLI::App &recover = line.add(line.group("deferred", "Work with deferred messages"), "recover",
                                 "Send copies of deferred messages as active ones, and remove them",
                                 "deferred recover orders --sequence 17",
                                 with(takeSetAsideCommand, job, deadletters::Action::Replay));
    for (CLI::App *command : {&cancel, &recover}) {
        addPositional(*command, "ENTITY", job.entity, "Queue, topic or subscription");
        addSequences(*command, job)->required();
        addConsent(line, *command, job);
    }
    addSuperseded(recover, job);
    recover.add_flag("--accept-extra-recipients", job.acceptExtraRecipients,
                     "Go on although other subscriptions get copies too");
}

void addActive(CommandLine &line)
{
    auto &job = line.hold<JobArguments>();
    CLI::App &move =
        line.add(line.parser(), "move", "Move active messages, keeping a copy of each here",
                 "move orders parked --contains 4711",
                 with(takeActiveCommand, job, deadletters::Action::Replay));
    addPositional(move, "FROM", job.entity, "Queue or TOPIC/Subscriptions/NAME");
    addPositional(move, "TO", job.to, "Queue, topic or subscription");
    addQuery(move, job);
    addSuperseded(move, job);
    addSending(line, move, job);

    CLI::App &purge = line.add(
        line.parser(), "purge", "Remove active messages, keeping a copy of each here",
        "purge orders --dry-run", with(takeActiveCommand, job, deadletters::Action::Discard));
    addPositional(purge, "ENTITY", job.entity, "Queue or TOPIC/Subscriptions/NAME");
    addQuery(purge, job);
    addConsent(line, purge, job);
}

} // namespace

void declareJobCommands(CommandLine &line)
{
    addDeadLetters(line);
    addSetAside(line);
    addActive(line);
}

} // namespace weir::app
