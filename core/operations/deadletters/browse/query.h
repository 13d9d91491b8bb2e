#pragma once

#include "core/message/filter/filter.h"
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
};

/// Applies a query to one letter after another.
class Sieve
{
public:
    explicit Sieve(Query query) : m_query(std::move(query)) {}

    /// A letter on which the filter cannot be evaluated is not selected. Fails if the letter shows
    /// the filter to be mistaken.
    Result<bool> filterSelects(const Message &letter);
    Result<bool> selects(const Message &letter);
    /// On the names in the filter that none of the letters so far has had.
    std::vector<std::string> hints() const;

private:
    Query m_query;
    std::optional<std::vector<filter::Filter::Name>> m_unseen; ///< Empty before the first letter.
};

} // namespace weir::deadletters
