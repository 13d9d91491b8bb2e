#pragma once

#include "core/support/result.h"

namespace weir::workspace {
class Workspace;
}

namespace weir::deadletters {

/// Passes on the outcome of a change to an entity, and puts one that succeeded into the history.
Result<> recordChange(const Result<> &outcome, const workspace::Workspace &workspace,
                      const std::string &entity, const std::string &change,
                      const std::string &note = {});

} // namespace weir::deadletters
