#pragma once

#include <chrono>
#include <optional>
#include <string_view>

namespace weir::filter {

using Instant =
    std::chrono::sys_time<std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>>;

/// Reads ISO 8601, also with a space for the T. Without a zone it is UTC, and what is left out at
/// the end is the start of that year, month, day, hour or minute.
std::optional<Instant> instantOf(std::string_view text);

} // namespace weir::filter
