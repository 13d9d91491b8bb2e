#pragma once

#include "core/operations/deadletters/history/journal.h"

#include <stop_token>

namespace weir::deadletters {

/// Whether the text, which is case-folded, is in what the history says of a message, or in the
/// correlation id of its saved copy.
bool mentions(const Journal &journal, const JobRecord &job, const Item &item,
              const std::string &text);
/// Those of the jobs whose title, operator's note or messages mention the text.
Result<std::vector<JobRecord>> jobsMentioning(const Journal &journal,
                                              const std::vector<JobRecord> &jobs,
                                              const std::string &text, const std::stop_token &stop);

} // namespace weir::deadletters
