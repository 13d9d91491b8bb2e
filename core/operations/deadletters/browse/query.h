#pragma once

#include "core/message/filter/filter.h"
#include "core/message/message.h"

#include <set>

namespace weir::deadletters {

struct SequenceRange
{
    std::int64_t first = 0;
    std::int64_t last = INT64_MAX;

    bool contains(std::int64_t sequence) const { return sequence >= first && sequence <= last; }
    /// The most messages that a peek must see for it. A whole queue has no such limit.
    std::int64_t mostMessages() const
    {
        return first <= 0 || last == INT64_MAX ? INT64_MAX : last - first + 1;
    }
};

/// Which dead letters are meant. All of its parts must agree; an empty one takes everything.
struct Query
{
    std::optional<filter::Filter> where;
    std::string contains; ///< Case-folded.
    std::set<std::int64_t> sequences;

    static Result<Query> parse(std::string_view where, std::string_view contains);
    /// From the lowest to the highest number that it may take.
    SequenceRange range() const;
    /// The same, without the long stretches between the numbers that it names.
    std::vector<SequenceRange> ranges() const;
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
    /// As if it had also seen the letters that another with the same query has.
    void merge(const Sieve &other);

private:
    Query m_query;
    std::optional<std::vector<filter::Filter::Name>> m_unseen; ///< Empty before the first letter.
};

} // namespace weir::deadletters
