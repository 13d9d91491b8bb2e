#pragma once

#include "core/operations/deadletters/job.h"
#include "core/operations/deadletters/letter.h"

// What desks tell one another. None of it has a body, or any text that may quote one.
namespace weir::deadletters {

// The kinds of note. Progress goes into the log of heartbeats, and the others into that of history.
constexpr const char *jobKind = "job";
constexpr const char *jobProgressKind = "job-progress";
constexpr const char *causeNoteKind = "cause-note";

/// A job that is under way says so this often.
constexpr Milliseconds jobProgressInterval = std::chrono::seconds(30);

json::Node sharedEntryOf(const JobRecord &job, bool isPaused = false);
/// Another desk's job, from untrusted input. One that has fallen silent counts as interrupted.
Result<JobRecord> jobInEntry(const json::Node &entry, Timestamp heard);
/// The same for each entry of one job, and for no other job of any desk.
std::string identityOf(const JobRecord &job);

/// What an operator has to say of one cause in one queue.
struct CauseNote
{
    std::string queue;
    std::string reason;
    std::string digest; ///< Of the whole cause, whose description may quote a body.
    std::string text;   ///< Empty clears the note.
    std::string who;
    std::int64_t atMs = 0;
    bool isHereOnly = false; ///< It did not reach the bus.

    /// With no text yet.
    static CauseNote on(const dialect::Address &queue, const Cause &cause);
    /// From untrusted input.
    static Result<CauseNote> from(const json::Node &entry);
    /// The same for each note on this cause.
    std::string key() const;
    /// "Do not replay (ops@desk1, 2026-01-31T14:30:00.000Z)"
    std::string summary() const;

    template<typename Fields>
    void read(Fields &field)
    {
        field("queue", queue);
        field("reason", reason);
        field("digest", digest);
        field("text", text);
        field("who", who);
        field("at_ms", atMs);
        field("here_only", isHereOnly);
    }
};

} // namespace weir::deadletters
