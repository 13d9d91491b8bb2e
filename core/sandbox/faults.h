#pragma once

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
    enum class Refusal { Never, OnAttach, OnSettlement };
    Refusal deadLetterTransactions = Refusal::Never;

    /// The lengths of peek pages in turn, in place of what was asked for.
    std::vector<int> peekPages;
};

} // namespace weir::sandbox
