#pragma once

#include "core/message/value.h"
#include "core/support/result.h"

namespace weir::archive {

using DotNetTicks = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;

/// From `[-][d.]hh:mm:ss[.fffffff]`.
std::optional<DotNetTicks> dotNetSpanOf(std::string_view text);

/// A value that .NET wrote in the locale of an unknown PC. If two locales would read it
/// differently, the error gives both readings.
Result<Value> fromDotNetText(std::string_view typeName, std::string_view text);

} // namespace weir::archive
