#include "core/operations/deadletters/run/runner.h"

#include "core/operations/archive/message_file.h"
#include "core/operations/deadletters/history/announcer.h"
#include "core/operations/deadletters/history/shared_entries.h"
#include "core/operations/deadletters/plan/supersession.h"
#include "core/operations/deadletters/run/job_run.h"
#include "core/project/workspace/workspace.h"
#include "core/support/storage/file_lock.h"
#include "core/support/text.h"

namespace weir::deadletters {
namespace {

/// An import's messages go into the journal at once, so that a resume needs no file.
Journal::Copies importedCopies(const Preview &preview)
{
    return [&preview](const Journal::CopyVisitor &save) -> Result<> {
        const auto changed = [&] {
            return fail(ErrorKind::BadInput, "{} has changed since the preview.",
                        preview.request.file);
        };
        ItemList::Reader items(preview.items);
        Item item;
        WEIR_TRY(archive::readMessageFile(
            preview.request.file, [&](Message &message, std::int64_t) -> Result<> {
                WEIR_ASSIGN(const bool isExpected, items.next(item));
                if (!isExpected
                    || item.messageId != message.field(Message::Field::MessageId).toText())
                    return changed();
                return save(item, message);
            }));
        WEIR_ASSIGN(const bool isMissing, items.next(item));
        return isMissing ? changed() : Result<>();
    };
}

Result<> runAnnounced(const workspace::Workspace &workspace, JobProgress &jobProgress,
                      JobControl &control, const std::stop_token &stop, bool isResumed)
{
    Announcer announcer(workspace, jobKind, [&control] {
        return sharedEntryOf(control.status.copy().job, control.isPaused.copy());
    });
    announcer.post(sharedEntryOf(jobProgress.job(), control.isPaused.copy()));
    Result<> outcome = JobRun(workspace, jobProgress, control, stop).run(isResumed);
    announcer.post(sharedEntryOf(jobProgress.job()));
    const std::string problem = sharingProblemOf(announcer.finish());
    control.status.update([&problem](JobStatus &status) { status.sharingProblem = problem; });
    return outcome;
}

} // namespace

std::string nameOf(JobStatus::Phase phase)
{
    return std::array{"Preparing",
                      "Working",
                      "Watching the trial",
                      "Waiting for another receiver's locks",
                      "Reconnecting",
                      "Paused",
                      "Ended"}
        .at(std::size_t(phase));
}

Result<> runJob(const workspace::Workspace &workspace, Preview preview, JobControl &control,
                const std::stop_token &stop)
{
    const Request &request = preview.request;
    control.status.update([&](JobStatus &status) {
        status.job.request = request;
        status.job.counts = preview.counts;
    });
    WEIR_TRY(workspace.checkWritable());
    WEIR_TRY(workspace.checkConfirmed(request.source.entity, preview.confirmation));
    if (preview.needsConsent())
        return fail(ErrorKind::Refused,
                    "Other subscriptions would get copies too, and that has not been accepted.");
    if (preview.needsConsentToUnchecked())
        return fail(
            ErrorKind::Refused,
            "Letters could not be checked for newer content, and that has not been accepted.");
    WEIR_ASSIGN(const Journal journal, Journal::open(workspace));
    WEIR_ASSIGN(Journal forWriting, Journal::open(workspace));
    WEIR_ASSIGN(const auto claim, journal.claim(request));
    WEIR_ASSIGN(
        const std::int64_t id,
        journal.begin(request, preview.items,
                      request.action == Action::Import ? importedCopies(preview) : nullptr));
    WEIR_ASSIGN(JobRecord job, journal.job(id));
    preview.items = ItemList();
    JobProgress jobProgress(journal, std::move(forWriting), std::move(job));
    if (preview.lacksTeamLogs)
        return JobRun(workspace, jobProgress, control, stop).run(false);
    return runAnnounced(workspace, jobProgress, control, stop, false);
}

Result<> resumeJob(const workspace::Workspace &workspace, std::int64_t id,
                   const std::optional<Pace> &pace, JobControl &control,
                   const std::stop_token &stop, const std::string &operatorNote,
                   bool acceptsUnchecked)
{
    WEIR_ASSIGN(const Journal journal, Journal::open(workspace));
    WEIR_ASSIGN(JobRecord job, journal.job(id));
    control.status.update([&](JobStatus &status) { status.job = job; });
    if (job.state == JobRecord::State::Finished)
        return {};
    WEIR_TRY(workspace.checkWritable());
    WEIR_ASSIGN(Journal forWriting, Journal::open(workspace));
    WEIR_ASSIGN(const auto claim, journal.claim(job.request));
    WEIR_TRY(journal.resume(job, operatorNote));
    WEIR_ASSIGN(job, journal.job(id));
    job.request.pace = pace.value_or(job.request.pace);
    job.request.acceptsUnchecked = job.request.acceptsUnchecked || acceptsUnchecked;
    JobProgress jobProgress(journal, std::move(forWriting), std::move(job));
    return runAnnounced(workspace, jobProgress, control, stop, true);
}

} // namespace weir::deadletters
