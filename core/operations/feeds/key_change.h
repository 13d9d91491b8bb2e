#pragma once

#include "core/operations/feeds/send.h"

namespace weir::feeds {

/// Letter case does not count, and `id` is `/id`. The order of the fields counts.
bool isSameKey(const std::vector<std::string> &a, const std::vector<std::string> &b);

/// Why to ask before sending, in whole sentences: the process is known by another key. Empty if
/// there is no sign of that. It blocks for a few seconds at most, and never fails.
std::optional<std::string> keyChangeOf(const CheckedFeed &checked,
                                       const workspace::Workspace &workspace,
                                       const std::string &entity, const std::stop_token &stop);

} // namespace weir::feeds
