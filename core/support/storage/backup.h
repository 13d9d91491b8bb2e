#pragma once

#include "core/support/result.h"

#include <stop_token>

namespace weir::storage {

/// Copies all stores as they are at one instant, so that a restore is no worse than a crash then.
/// Writers wait only while that instant is fixed. Gives the number of files.
Result<std::int64_t> backUp(const std::string &dataFolder, const std::string &target,
                            const std::stop_token &stop);

struct Restoration
{
    std::int64_t files = 0;
    std::string setAside; ///< Where the data folder's earlier content is, if it had any.
};

/// Checks the whole backup first, and refuses while an engine, a job or the sandbox is at work.
Result<Restoration> restore(const std::string &backup, const std::string &dataFolder,
                            const std::stop_token &stop);

} // namespace weir::storage
