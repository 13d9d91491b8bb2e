#pragma once

#include "core/operations/deadletters/browse/cache.h"

namespace weir::deadletters {

/// Scans a main queue into its cache, and gives the active messages that the query selects for a
/// move or a purge. Fails where taking them could harm the others. It blocks.
Result<Listing> selectActive(const workspace::Workspace &workspace, const dialect::Address &queue,
                             const Query &query, const std::function<void(std::int64_t)> &progress,
                             const std::stop_token &stop);

} // namespace weir::deadletters
