#include "core/deadletters/query.h"

#include "core/base/text.h"
#include "core/bodies/content.h"
#include "core/deadletters/letter.h"
#include "core/dialect/broker_fields.h"

namespace weir::deadletters {

Result<Query> Query::parse(std::string_view where, std::string_view contains)
{
    Query query{.contains = caseFolded(contains)};
    if (!trimmed(where).empty()) {
        WEIR_ASSIGN(query.where, filter::Filter::parse(where));
    }
    return query;
}

bool Query::filterSelects(const Message &letter) const
{
    return !where || where->selects(letter).value_or(false);
}

bool Query::selects(const Message &letter) const
{
    const std::int64_t sequence = positionOf(letter).sequence;
    return (sequences.empty() || sequences.contains(sequence)) && filterSelects(letter)
           && (contains.empty()
               || searchTextOf(letter, bodies::Content::of(letter).bytes).find(contains)
                      != std::string::npos);
}

} // namespace weir::deadletters
