#pragma once

#include <atomic>
#include <cstdint>

namespace weir::sandbox {

/// What all clients have cost so far by the Standard tier's rules. Any thread may read.
struct Spending
{
    std::atomic<std::int64_t> credits = 0;
    std::atomic<std::int64_t> onPeeks = 0; ///< Part of the credits.
};

} // namespace weir::sandbox
