#pragma once

#include "core/bus/dialect/address.h"
#include "core/operations/deadletters/browse/query.h"

#include <functional>
#include <stop_token>

namespace weir::workspace {
class Workspace;
}

// Finding messages wherever on a bus they are.
namespace weir::search {

struct Hit
{
    dialect::Address queue;
    /// Also in an ordinary queue, if another entity forwarded it there as a dead letter.
    bool isDeadLetter = false;
    Message message;
};

/// Only queues that hold something count, and an entity's dead letters are a queue of their own.
struct Progress
{
    std::int64_t queuesDone = 0;
    std::int64_t queues = 0;
    std::int64_t messages = 0;
    std::int64_t hits = 0;
};

/// Both are called on the searching thread.
struct Observer
{
    std::function<bool(Hit)> found;                   ///< False ends the search after this hit.
    std::function<void(const Progress &)> progressed; ///< For every message, so keep it cheap.
};

struct Report
{
    enum class Ending { Finished, Enough, Stopped };

    Ending ending = Ending::Finished;
    Progress progress;
    std::vector<std::string> gaps;  ///< What was not searched, or only in part, and why.
    std::vector<std::string> notes; ///< What this kind of bus cannot show safely.
    std::vector<std::string> hints; ///< On names in the filter that no message had.

    /// Only then does the lack of a hit mean that there is no such message.
    bool isComplete() const { return ending == Ending::Finished && gaps.empty() && notes.empty(); }
};

/// As `Query::parse`, but it refuses a query that would take every message.
Result<deadletters::Query> parseQuery(std::string_view text, std::string_view where);

/// Looks through every queue and subscription, active and dead, and consumes nothing. Without a
/// safe peek it leaves out the queues that a scan would disturb. It fails if it cannot tell where
/// to look, or if a message shows the filter to be mistaken. It blocks, so use a worker thread.
Result<Report> findMessages(const workspace::Workspace &workspace, const deadletters::Query &query,
                            const Observer &observer, const std::stop_token &stop);

} // namespace weir::search
