#pragma once

#include "core/bus/dialect/broker_fields.h"
#include "core/operations/deadletters/request.h"

namespace weir::deadletters {

// Without a transaction, nothing shows whether a copy that got no answer has arrived.
constexpr const char *unansweredNote = "Its copy may have been sent.";
constexpr const char *repeatNote = "It may have arrived twice, under one id.";

/// One message of a job.
struct Item
{
    // The numbers are stored.
    enum class State {
        Waiting = 0,
        InFlight = 1, ///< Its removal, and its send if it has one, happen together or not at all.
        Sent = 2,     ///< The bus has accepted its copy; only the removal is left.
        Done = 3,
        Skipped = 4,
        Failed = 5,
        Diverted = 6, ///< Removed, but its copy lies in the transfer dead-letter queue.
    };

    std::int64_t number = 0; ///< Its place in the job, from 0; in a restore, in the restored job.
    dialect::Position position;
    std::string messageId;
    std::string destination; ///< A queue, a topic, or one subscription.
    State state = State::Waiting;
    std::string note;
    std::string newId;
    Timestamp changed;
    std::string name; ///< Its key or subject.

    bool isOpen() const { return state < State::Done; }
};

struct Counts
{
    std::int64_t selected = 0;
    std::int64_t done = 0;
    std::int64_t skipped = 0;
    std::int64_t failed = 0;

    std::int64_t remaining() const { return selected - done - skipped - failed; }
    /// A negative number takes items away.
    void add(Item::State state, std::int64_t number = 1);
    /// "37 done, 2 skipped, 1 failed, 60 left"
    std::string summary() const;
};

struct JobRecord
{
    // The numbers are stored.
    enum class State { Running = 0, Interrupted = 1, Stopped = 2, Cancelled = 3, Finished = 4 };

    /// Of another desk's job, which has no messages here.
    struct Elsewhere
    {
        std::int64_t job = 0; ///< Its number there.
        Timestamp heard;
        bool isPaused = false;
        bool isEdited = false;
    };

    std::int64_t id = 0; ///< In this desk's journal, so 0 for another desk's job.
    Request request;
    std::string who;
    Timestamp began;
    std::optional<Timestamp> ended;
    State state = State::Running;
    std::string note; ///< Why it stopped, or what else the operator should know.
    bool usedTransactions = false;
    Counts counts;
    std::int64_t restorable = 0;
    std::int64_t possibleRepeats = 0; ///< Its items with `repeatNote`.
    std::string where;                ///< The desk: "HOST:FOLDER".
    std::optional<Elsewhere> elsewhere;

    bool canResume() const
    {
        return !elsewhere && state != State::Running && counts.remaining() > 0;
    }
    bool resumesWithTrial() const
    {
        return canResume() && request.sends() && request.pace.trial > 0;
    }
};

std::string nameOf(Item::State state);
std::string nameOf(JobRecord::State state);
/// "Replay from orders", "Import into orders"
std::string titleOf(const Request &request);

} // namespace weir::deadletters
