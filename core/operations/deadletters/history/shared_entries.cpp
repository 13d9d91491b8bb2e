#include "core/operations/deadletters/history/shared_entries.h"

#include "core/support/digest.h"
#include "core/support/json/decode.h"
#include "core/support/json/encode.h"
#include "core/support/text.h"

namespace weir::deadletters {
namespace {

constexpr std::size_t longestSharedName = 400;
constexpr std::size_t longestSharedText = 2000;

struct JobEntry
{
    std::int64_t job = 0;
    std::string who;
    std::string where;
    int action = 0;
    std::string queue;
    std::string to;
    bool areSetAside = false;
    bool areActive = false;
    std::string change;
    std::string details; ///< Of a change only.
    std::string operatorNote;
    std::int64_t beganMs = 0;
    int state = 0;
    bool isPaused = false;
    bool isEdited = false;
    bool hasRemark = false;
    bool usedTransactions = false;
    Counts counts;
    std::int64_t possibleRepeats = 0;

    template<typename Fields>
    void read(Fields &field)
    {
        field("job", job);
        field("who", who);
        field("where", where);
        field("action", action);
        field("queue", queue);
        field("to", to);
        field("set_aside", areSetAside);
        field("active", areActive);
        field("change", change);
        field("details", details);
        field("operator_note", operatorNote);
        field("began_ms", beganMs);
        field("state", state);
        field("paused", isPaused);
        field("edited", isEdited);
        field("has_remark", hasRemark);
        field("transactions", usedTransactions);
        field("selected", counts.selected);
        field("done", counts.done);
        field("skipped", counts.skipped);
        field("failed", counts.failed);
        field("possible_repeats", possibleRepeats);
    }

    bool makesSense(Timestamp heard) const
    {
        const auto isCount = [](std::int64_t number) { return number >= 0 && number <= INT32_MAX; };
        return action >= 0 && action <= int(Action::Change) && state >= 0
               && state <= int(JobRecord::State::Finished) && job > 0 && beganMs >= 0
               && beganMs <= toUnixMs(heard + std::chrono::days(1))
               && std::ranges::all_of(std::array{counts.selected, counts.done, counts.skipped,
                                                 counts.failed, possibleRepeats},
                                      isCount)
               && counts.remaining() >= 0;
    }
};

/// In place of the job's own note, which stays at its desk.
std::string remarksOn(const JobEntry &entry, const JobRecord &job, bool isSilent)
{
    if (job.request.action == Action::Change)
        return oneLine(entry.details, longestSharedText);
    std::string text =
        fmt::format("It is job {} of the desk {}, which has the copies.", entry.job, job.where);
    if (entry.isEdited)
        text += " It edits the messages.";
    if (entry.hasRemark)
        text += " It met a problem, which that desk's history describes.";
    if (isSilent)
        text += fmt::format(" It was running when last heard, at {}, and its end is not known.",
                            isoText(job.elsewhere->heard));
    return text;
}

} // namespace

json::Node sharedEntryOf(const JobRecord &job, bool isPaused)
{
    const Request &request = job.request;
    const bool isChange = request.action == Action::Change;
    return json::encode(JobEntry{.job = job.elsewhere ? job.elsewhere->job : job.id,
                                 .who = job.who,
                                 .where = job.where,
                                 .action = int(request.action),
                                 .queue = request.source.text(),
                                 .to = request.to,
                                 .areSetAside = request.areSetAside,
                                 .areActive = request.areActive,
                                 .change = request.change,
                                 .details = isChange ? shortened(job.note, longestSharedText) : "",
                                 .operatorNote = shortened(request.operatorNote, longestSharedText),
                                 .beganMs = toUnixMs(job.began),
                                 .state = int(job.state),
                                 .isPaused = isPaused,
                                 .isEdited = !request.edit.isEmpty(),
                                 .hasRemark = !job.note.empty() || job.counts.failed > 0,
                                 .usedTransactions = job.usedTransactions,
                                 .counts = job.counts,
                                 .possibleRepeats = job.possibleRepeats});
}

Result<JobRecord> jobInEntry(const json::Node &entry, Timestamp heard)
{
    WEIR_ASSIGN(const JobEntry read, json::decode<JobEntry>(entry));
    if (!read.makesSense(heard))
        return fail(ErrorKind::BadInput, "The entry makes no sense.");
    JobRecord job{
        .request = {.action = Action(read.action),
                    .source = dialect::Address::parse(oneLine(read.queue, longestSharedName)),
                    .to = oneLine(read.to, longestSharedName),
                    .areSetAside = read.areSetAside,
                    .areActive = read.areActive,
                    .change = oneLine(read.change, longestSharedName),
                    .operatorNote = oneLine(read.operatorNote, longestSharedText)},
        .who = oneLine(read.who, longestSharedName),
        .began = fromUnixMs(read.beganMs),
        .state = JobRecord::State(read.state),
        .usedTransactions = read.usedTransactions,
        .counts = read.counts,
        .possibleRepeats = read.possibleRepeats,
        .where = oneLine(read.where, longestSharedName),
        .elsewhere = JobRecord::Elsewhere{read.job, heard, read.isPaused, read.isEdited}};
    const bool isRunning = job.state == JobRecord::State::Running;
    const bool isSilent = isRunning && now() - heard > 4 * jobProgressInterval;
    if (!isRunning)
        job.ended = heard;
    if (isSilent)
        job.state = JobRecord::State::Interrupted;
    job.note = remarksOn(read, job, isSilent);
    return job;
}

// Not by its desk, whose folder may be moved or restored under another name.
std::string identityOf(const JobRecord &job)
{
    return fmt::format("{} {} {}", job.elsewhere ? job.elsewhere->job : job.id, toUnixMs(job.began),
                       job.request.source.entity);
}

CauseNote CauseNote::on(const dialect::Address &queue, const Cause &cause)
{
    return {queue.text(), cause.reason,
            toHex(Digest::of(cause.reason + '\n' + cause.pattern).view())};
}

Result<CauseNote> CauseNote::from(const json::Node &entry)
{
    WEIR_ASSIGN(CauseNote note, json::decode<CauseNote>(entry));
    if (note.atMs < 0 || note.atMs > toUnixMs(now() + std::chrono::minutes(5)))
        return fail(ErrorKind::BadInput, "The note's time makes no sense.");
    for (std::string *name : {&note.queue, &note.reason, &note.digest, &note.who})
        *name = oneLine(*name, longestSharedName);
    note.text = oneLine(note.text, longestSharedText);
    return note;
}

std::string CauseNote::key() const
{
    return digest + ' ' + caseFolded(queue);
}

std::string CauseNote::summary() const
{
    return fmt::format("{} ({}, {}{})", text, who, isoText(fromUnixMs(atMs)),
                       isHereOnly ? ", at this desk alone" : "");
}

} // namespace weir::deadletters
