#pragma once

#include <string>

namespace weir::sandbox {

/// Trouble that a test or a presenter can switch on while the sandbox runs.
struct Faults
{
    /// This share of the completions on this entity finds its lock lost.
    std::string completionsFailOn;
    double completionFailureShare = 0;
};

} // namespace weir::sandbox
