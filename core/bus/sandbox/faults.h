#pragma once

#include "core/bus/dialect/names.h"
#include "core/support/time.h"

#include <atomic>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace weir::sandbox {

/// Trouble that a test or a presenter can switch on while the sandbox runs.
struct Faults
{
    /// This share of the completions on this entity finds its lock lost.
    std::string completionsFailOn;
    double completionFailureShare = 0;

    /// Entities that take no messages. What reaches one through another entity becomes a dead
    /// letter there.
    std::set<std::string> disabled;
    std::set<std::string> full;

    /// Whether Azure lets a transaction start from a dead-letter queue is not documented.
    enum class Refusal { Never, OnAttach, OnSettlement, OnDeclare, OnSenderAttach };
    Refusal deadLetterTransactions = Refusal::Never;

    /// The lengths of peek pages in turn, in place of what was asked for.
    std::vector<int> peekPages;

    std::string tier = "Standard";
    /// Nor is it documented at which step the Basic tier refuses a transaction.
    Refusal basicTransactions = Refusal::OnAttach;

    int creditsPerSecond = 0; ///< Beyond them it throttles; 0 never does.
    std::shared_ptr<std::atomic<int>> timesThrottled = std::make_shared<std::atomic<int>>();
    Milliseconds idleLinkTime{}; ///< After which a link is detached; 0 never is.
    int forcedCloses = 0;        ///< Raising it closes every connection.

    // The other answer, wherever Azure's is not documented.
    bool echoesOutcomes = false;
    bool freesLocksOnDetach = false;
    bool countsDeadLetterDeliveries = false;
    bool renumbersDeadLetters = false;
    bool refusesForeignPeeks = false; ///< On an AMQP session that has transactions across entities.
    bool refusesUnmatched = false;    ///< A message that no subscription selects.
    bool reversesPartitionedPeeks = false;
    bool listsInLowerCase = false;
    bool missingIs404 = false;
    int listPage = dialect::limit::listPage;
    /// Even while the partition of the number that was asked for has more.
    bool anyPartitionAnswersPeeks = false;

    int silentPartition = -1; ///< Never the first to answer a peek.
    bool ignoresPeeks = false;
    /// By sequence number, how many bytes a peeked message lacks at its end.
    std::map<std::int64_t, std::size_t> cutsPeeked;
    Milliseconds idleTimeout = std::chrono::minutes(1); ///< For connections that open from now on.
    bool managementIsDown = false;                      ///< The Atom API.
    /// So many updates and deletes find another change under way.
    std::shared_ptr<std::atomic<int>> conflicts = std::make_shared<std::atomic<int>>();

    // What other servers do.
    enum class Coordinator { Real, OrdinaryTarget, DeclaresNothing };
    Coordinator coordinator = Coordinator::Real;
    bool omitsConditions = false; ///< A rejection has only its description.
    /// If set, a request for a session gets its own filter back, and is counted here.
    std::shared_ptr<std::atomic<int>> echoedSessionFilters;

    bool refusesTransactions(Refusal step) const
    {
        return tier == "Basic" && basicTransactions == step;
    }
};

} // namespace weir::sandbox
