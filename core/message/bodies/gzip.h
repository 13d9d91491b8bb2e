#pragma once

#include "core/support/result.h"

namespace weir::bodies {

/// A small body can inflate to gigabytes.
constexpr std::size_t maxInflatedBytes = 16 << 20;

bool looksLikeGzip(std::string_view bytes);
/// An error is a sentence about the body.
Result<std::string> gunzip(std::string_view bytes);
std::string gzip(std::string_view bytes);

} // namespace weir::bodies
