#pragma once

#include "core/filter/filter.h"
#include "core/message/message.h"

#include <set>

namespace weir::deadletters {

/// Which dead letters are meant. All of its parts must agree; an empty one takes everything.
struct Query
{
    std::optional<filter::Filter> where;
    std::string contains; ///< Case-folded.
    std::set<std::int64_t> sequences;

    static Result<Query> parse(std::string_view where, std::string_view contains);

    /// A letter on which the filter cannot be evaluated is not selected.
    bool filterSelects(const Message &letter) const;
    bool selects(const Message &letter) const;
};

} // namespace weir::deadletters
