#pragma once

#include "core/bus/dialect/broker_fields.h"
#include "core/engine/dedupe/verdict.h"

namespace weir::dedupe {

constexpr const char *verdictProperty = "IsDuplicate";
/// The most that forwarding adds to a message.
constexpr std::size_t forwardingOverhead = 1536;

/// The message as the stage forwards it.
///
/// Its id comes from the stage, the input and the verdict. A repeat can so be recognised, and the
/// bus's detection by id cannot swallow a FALSE that follows a TRUE for the same input.
Message outputFor(Message input, std::string_view stage, Verdict verdict,
                  std::optional<dialect::Position> identity = {});

} // namespace weir::dedupe
