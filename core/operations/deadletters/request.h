#pragma once

#include "core/bus/dialect/address.h"
#include "core/operations/deadletters/edit.h"

namespace weir::deadletters {

// The numbers are stored.
enum class Action { Replay = 0, Discard = 1, Restore = 2, Import = 3, Change = 4 };

/// "replay"
std::string nameOf(Action action);
/// "Replay"
std::string verbOf(Action action);

struct Pace
{
    double perSecond = 0; ///< Zero is as fast as the bus goes.
    int trial = 0;        ///< So many go first, and the rest only if they pass.
    Milliseconds trialWait = std::chrono::seconds(60);
};

/// What an operator asks of a job.
struct Request
{
    Action action = Action::Replay;
    /// Where the letters lie or lay. A main queue is one that collects forwarded dead letters.
    dialect::Address source;
    std::string to; ///< Empty sends each letter back to where it failed.
    Edit edit;
    Pace pace;
    bool includesSuperseded = false;
    bool acceptsExtraRecipients = false;
    bool acceptsUnchecked = false; ///< Letters that may be superseded, as no engine answers.

    std::int64_t restoredJob = 0;
    std::string file; ///< Of an import.
    std::string fileDigest;
    std::string salt;      ///< Keeps the derived ids of two imports of one file apart.
    bool keepsIds = false; ///< An import does, where no duplicate detection could swallow them.
    /// The messages are no dead letters, but scheduled or deferred ones in a main queue.
    bool areSetAside = false;
    /// They are active ones in a main queue: a replay is then a move, and a discard a purge.
    bool areActive = false;
    std::string change;       ///< What was done to the entity itself: "Disable orders".
    std::string operatorNote; ///< Why, for colleagues.

    bool areLetters() const { return !areSetAside && !areActive; }
    bool removes() const { return action == Action::Replay || action == Action::Discard; }
    bool sends() const { return action != Action::Discard; }
    bool skipsSuperseded() const { return action == Action::Replay && !includesSuperseded; }

    std::string encode() const;
    /// As `verbOf`, but "Cancel" or "Recover" for messages that are set aside, and "Purge" or
    /// "Move" for active ones.
    std::string verb() const;
    /// As `nameOf`, but "purge" or "move" for active messages.
    std::string name() const;
    static Result<Request> decode(std::string_view text);
};

} // namespace weir::deadletters
