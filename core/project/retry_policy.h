#pragma once

#include "core/handlers/handler.h"
#include "core/support/retry.h"

#include <algorithm>

// No clock and no I/O, so that a simulation can share it with the engine. Attempts start at 1.
namespace weir::handlers {

struct RetryPolicy
{
    int maxAttempts = 10;
    Milliseconds firstBackoff = std::chrono::seconds(1);
};

enum class Fate { Retry, DeadLetter };

inline Fate fateAfter(FailureKind kind, int attempt, const RetryPolicy &policy)
{
    const bool mayPassLater = kind == FailureKind::Transient && attempt < policy.maxAttempts;
    return mayPassLater ? Fate::Retry : Fate::DeadLetter;
}

/// Doubles with each attempt, up to a minute. A backend may ask for more, up to an hour.
inline Milliseconds backoffAfter(int attempt, Milliseconds retryAfter, const RetryPolicy &policy)
{
    return std::max(retryDelay(attempt, policy.firstBackoff, std::chrono::minutes(1)),
                    std::min<Milliseconds>(retryAfter, std::chrono::hours(1)));
}

} // namespace weir::handlers
