#include "app/weirctl/dlq.h"
#include "app/weirctl/terminal.h"
#include "core/base/text.h"
#include "core/deadletters/export.h"
#include "core/dialect/places.h"

namespace weir::app {
namespace {

using namespace deadletters;

void printJobs(const std::vector<JobRecord> &jobs)
{
    std::vector<std::vector<std::string>> rows{
        {"JOB", "BEGAN", "WHO", "WHAT", "STATE", "SELECTED", "DONE", "SKIPPED", "FAILED"}};
    for (const JobRecord &job : jobs)
        rows.push_back({std::to_string(job.id), isoText(job.began), job.who,
                        oneLine(titleOf(job.request), 200), nameOf(job.state),
                        grouped(job.counts.selected), grouped(job.counts.done),
                        grouped(job.counts.skipped), grouped(job.counts.failed)});
    printTable(rows, 5);
}

Result<> printItems(const Journal &journal, const JobRecord &job)
{
    if (!job.request.edit.isEmpty())
        printLine("Edit: " + job.request.edit.summary());
    printLine(oneLine(job.note, 1000));
    return journal.items(job.id, [](const Item &item) {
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
        std::ranges::reverse(jobs);
    }
    if (!arguments.file.empty()) {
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
        printNote("No job has run on this bus from this data folder.");
    } else {
        printJobs(jobs);
        if (arguments.job)
            return printItems(journal, jobs.front());
    }
    mentionInterruptedJobs(invocation);
    return {};
}

} // namespace weir::app
