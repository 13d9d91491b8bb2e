#include "core/operations/deadletters/browse/query.h"

#include "core/bus/dialect/broker_fields.h"
#include "core/operations/deadletters/letter.h"
#include "core/support/text.h"

namespace weir::deadletters {

Result<Query> Query::parse(std::string_view where, std::string_view contains)
{
    Query query{.contains = caseFolded(contains)};
    if (!trimmed(where).empty()) {
        WEIR_ASSIGN(query.where, filter::Filter::parseSearch(where));
    }
    return query;
}

SequenceRange Query::range() const
{
    return sequences.empty() ? SequenceRange()
                             : SequenceRange{*sequences.begin(), *sequences.rbegin()};
}

std::vector<SequenceRange> Query::ranges() const
{
    constexpr std::int64_t longestStretch = 1000; // Each range costs a connection.
    std::vector<SequenceRange> found;
    for (const std::int64_t sequence : sequences) {
        if (found.empty() || found.back().last < 0 || sequence - found.back().last > longestStretch)
            found.push_back({sequence, sequence});
        found.back().last = sequence;
    }
    return found.empty() ? std::vector{SequenceRange()} : found;
}

Result<bool> Sieve::filterSelects(const Message &letter)
{
    if (!m_query.where)
        return true;
    if (!m_unseen)
        m_unseen = m_query.where->names();
    std::erase_if(*m_unseen,
                  [&](const auto &name) { return letter.property(name.property).has_value(); });
    Result<bool> selected = m_query.where->selects(letter);
    if (!selected && selected.error().kind != ErrorKind::BadInput)
        return false;
    return selected;
}

Result<bool> Sieve::selects(const Message &letter)
{
    WEIR_ASSIGN(const bool passes, filterSelects(letter));
    return passes
           && (m_query.sequences.empty() || m_query.sequences.contains(positionOf(letter).sequence))
           && (m_query.contains.empty()
               || searchTextOf(letter).find(m_query.contains) != std::string::npos);
}

std::vector<std::string> Sieve::hints() const
{
    std::vector<std::string> hints;
    for (const auto &[property, hint] : m_unseen.value_or(std::vector<filter::Filter::Name>())) {
        if (std::ranges::find(hints, hint) == hints.end())
            hints.push_back(hint);
    }
    return hints;
}

void Sieve::merge(const Sieve &other)
{
    if (!m_unseen)
        m_unseen = other.m_unseen;
    else if (other.m_unseen)
        std::erase_if(*m_unseen, [&other](const filter::Filter::Name &name) {
            return std::ranges::count(*other.m_unseen, name.property,
                                      &filter::Filter::Name::property)
                   == 0;
        });
}

} // namespace weir::deadletters
