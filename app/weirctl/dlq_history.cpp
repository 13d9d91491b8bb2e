#include "app/weirctl/dlq.h"
#include "app/weirctl/terminal.h"
#include "core/bus/dialect/places.h"
#include "core/operations/deadletters/history/export.h"
#include "core/operations/deadletters/history/finding.h"
#include "core/support/text.h"

namespace weir::app {
namespace {

using namespace deadletters;

/// Another desk's job has no number here, so that nobody resumes or restores a namesake.
void printJobs(const std::vector<JobRecord> &jobs)
{
    constexpr int whereColumn = 3;
    constexpr int noteColumn = 6;
    constexpr int numbers = 4;
    Rows rows{{"JOB", "BEGAN", "WHO", "WHERE", "WHAT", "STATE", "NOTE", "SELECTED", "DONE",
               "SKIPPED", "FAILED"}};
    bool hasOthers = false;
    bool hasNotes = false;
    for (const JobRecord &job : jobs) {
        hasOthers = hasOthers || job.elsewhere;
        hasNotes = hasNotes || !job.request.operatorNote.empty();
        rows.push_back(
            {job.elsewhere ? "-" : std::to_string(job.id), isoText(job.began), job.who,
             job.elsewhere ? fmt::format("{} (its job {})", job.where, job.elsewhere->job) : "here",
             oneLine(titleOf(job.request), 200), nameOf(job.state),
             oneLine(job.request.operatorNote, 200), grouped(job.counts.selected),
             grouped(job.counts.done), grouped(job.counts.skipped), grouped(job.counts.failed)});
    }
    for (std::vector<std::string> &row : rows) {
        if (!hasNotes)
            row.erase(row.begin() + noteColumn);
        if (!hasOthers)
            row.erase(row.begin() + whereColumn);
    }
    printTable(rows, rows.front().size() - numbers);
    if (hasOthers)
        printNote("A job without a number is another desk's, of the last 14 days. Its copies are "
                  "there, and only there can it be resumed or restored.");
}

std::vector<JobRecord> withOtherDesks(const Invocation &invocation, std::vector<JobRecord> own,
                                      std::int64_t limit)
{
    const TeamView team =
        TeamView::read(*invocation.workspace, TeamView::Scope::WithJobs, invocation.stop);
    if (team.hasFault() || (team.problem && team.problem->kind == ErrorKind::Denied))
        printWarnings({"Other desks' jobs may be missing. " + team.problem->message});
    return team.mergedWith(std::move(own), limit);
}

Result<> printItems(const Journal &journal, const JobRecord &job, const std::string &wanted)
{
    if (!job.request.edit.isEmpty())
        printLine("Edit: " + job.request.edit.summary());
    if (!job.request.operatorNote.empty())
        printLine("Note: " + oneLine(job.request.operatorNote, 2000));
    printLine(oneLine(job.note, 1000));
    return journal.items(job.id, [&](const Item &item) {
        if (!mentions(journal, job, item, wanted))
            return true;
        std::string line = fmt::format("{}  {}{}  {}", isoText(item.changed),
                                       dialect::isStandIn(item.position.sequence)
                                           ? ""
                                           : fmt::format("#{}  ", item.position.sequence),
                                       oneLine(item.messageId, 200), nameOf(item.state));
        if (!item.newId.empty() && item.state != Item::State::Failed)
            line += fmt::format("  as {} to {}", oneLine(item.newId, 200),
                                oneLine(item.destination, 300));
        return printLine(item.note.empty() ? line : line + "  " + oneLine(item.note, 1000));
    });
}

void previewPruning(const Invocation &invocation, const Journal::Prunable &old, bool isResult)
{
    std::int64_t restorable = 0;
    for (const JobRecord &job : old.jobs)
        restorable += job.restorable;
    const std::string text =
        old.jobs.empty()
            ? "No finished job is that old, or each is needed by an unfinished one."
            : fmt::format("Prune {} and {} on {}\n"
                          "! Pruned jobs leave the history, and can no longer be restored.\n"
                          "! That ends the way back for {} that they removed from the bus.",
                          counted(std::ssize(old.jobs), "finished job"),
                          counted(old.copies, "saved message"), invocation.workspace->busName(),
                          counted(restorable, "message"));
    if (!isResult || invocation.json)
        return printNote(text);
    if (!old.jobs.empty())
        printJobs(old.jobs);
    printLine(text);
}

/// Adds to `pruned` as it goes, so that the count is right after a failure too.
Result<> pruneWithConsent(const Invocation &invocation, const PruneArguments &arguments,
                          const Journal &journal, const std::vector<JobRecord> &jobs,
                          std::int64_t &pruned)
{
    if (!arguments.yes
        && !ask(fmt::format("Delete {} for good?", counted(std::ssize(jobs), "job")),
                invocation.stop))
        return fail(ErrorKind::Cancelled, "Nothing was changed.");
    WEIR_TRY(confirmChange(invocation, {}));
    for (const JobRecord &job : jobs) {
        WEIR_TRY(unlessStopped(invocation.stop));
        WEIR_ASSIGN(const bool isPruned, journal.prune(job.id));
        pruned += isPruned ? 1 : 0;
    }
    if (const Result<> compacted = journal.compact(); !compacted)
        printWarnings({"The history's file keeps its size, and later jobs will use the room. "
                       + compacted.error().message});
    return {};
}

} // namespace

void mentionInterruptedJobs(const Invocation &invocation)
{
    constexpr int recent = 100;
    const auto jobs = Journal::open(*invocation.workspace).and_then([](const Journal &journal) {
        return journal.jobs(recent);
    });
    for (const JobRecord &job : jobs.value_or(std::vector<JobRecord>())) {
        if (job.state == JobRecord::State::Interrupted)
            printNote(fmt::format(
                "Job {0} was interrupted ({1}: {2}). To finish it: weirctl dlq resume {0}", job.id,
                titleOf(job.request), job.counts.summary()));
    }
}

Result<> historyCommand(const Invocation &invocation, const HistoryArguments &arguments)
{
    WEIR_ASSIGN(const Journal journal, Journal::open(*invocation.workspace));
    std::vector<JobRecord> jobs;
    if (arguments.job) {
        WEIR_ASSIGN(jobs.emplace_back(), journal.job(*arguments.job));
    } else {
        WEIR_ASSIGN(jobs, journal.jobs(arguments.limit));
        if (!arguments.isLocal && arguments.file.empty())
            jobs = withOtherDesks(invocation, std::move(jobs), arguments.limit);
        std::ranges::reverse(jobs);
    }
    const std::string wanted = caseFolded(arguments.text);
    WEIR_ASSIGN(jobs, jobsMentioning(journal, jobs, wanted, invocation.stop));
    if (!arguments.file.empty()) {
        WEIR_TRY(confirmReplacing(invocation, arguments.file, arguments.force));
        WEIR_TRY(exportHistory(journal, jobs, arguments.file));
        printNote(
            fmt::format("Exported {} to {}.", counted(std::ssize(jobs), "job"), arguments.file));
        return {};
    }
    if (invocation.json) {
        for (const JobRecord &job : jobs) {
            if (arguments.jobsOnly)
                printJson(toJson(job));
            else
                WEIR_TRY(writeJobLine(journal, job, [](std::string_view text) {
                    std::fwrite(text.data(), 1, text.size(), stdout);
                }));
        }
    } else if (jobs.empty()) {
        printNote(wanted.empty() ? "This data folder has no jobs for this bus."
                                 : "No job mentions that.");
    } else {
        printJobs(jobs);
        if (arguments.job)
            return printItems(journal, jobs.front(), wanted);
    }
    mentionInterruptedJobs(invocation);
    return {};
}

Result<> pruneCommand(const Invocation &invocation, const PruneArguments &arguments)
{
    if (!arguments.dryRun)
        WEIR_TRY(invocation.workspace->checkWritable());
    WEIR_ASSIGN(const Journal journal, Journal::open(*invocation.workspace));
    WEIR_ASSIGN(const Journal::Prunable old,
                journal.prunable(now() - std::chrono::days(arguments.days)));
    previewPruning(invocation, old, arguments.dryRun);
    if (!arguments.dryRun && !arguments.yes)
        WEIR_TRY(checkCanAsk());

    std::int64_t pruned = 0;
    Result<> outcome = arguments.dryRun || old.jobs.empty()
                           ? Result<>()
                           : pruneWithConsent(invocation, arguments, journal, old.jobs, pruned);
    if (!outcome && outcome.error().kind == ErrorKind::BadInput)
        return outcome;
    if (invocation.json) {
        json::Node ids = json::Node::array();
        for (const JobRecord &job : old.jobs)
            ids.add({}, std::to_string(job.id));
        printJson(json::Node::object()
                      .add("jobs", std::move(ids))
                      .add("copies", old.copies)
                      .add("pruned", pruned));
    } else if (pruned > 0) {
        printLine(fmt::format("Pruned {}.", counted(pruned, "job")));
    }
    return outcome;
}

} // namespace weir::app
