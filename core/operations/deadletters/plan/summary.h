#pragma once

#include "core/operations/deadletters/browse/cache.h"
#include "core/operations/deadletters/plan/supersession.h"

namespace weir::deadletters {

/// A dead letter as one row of a list.
struct Summary
{
    std::int64_t sequence = 0;
    Timestamp enqueued;
    std::string name; ///< Its key, or else its subject, or else its id.
    std::string reason;
    std::string description;
    bool isDeferred = false;
    bool isSuperseded = false;
    std::int64_t replays = 0;
};

/// Damaged dedupe state does not hide the letters; a preview reports it.
Result<std::vector<Summary>> summarize(const Cache &cache, Supersession &supersession,
                                       std::span<const std::int64_t> sequences);

} // namespace weir::deadletters
