#pragma once

#include "core/operations/deadletters/letter.h"

#include <map>

namespace weir::deadletters {

/// A letter within a block's bytes. The parts that were not read are empty.
struct CachedLetter
{
    std::int64_t sequence = 0;
    std::int64_t enqueuedMs = 0;
    std::uint16_t cause = 0; ///< Among its block's.
    /// Where in `rest` a body begins that can be searched as it is. If 0, `text` has the body too.
    std::uint16_t plainFrom = 0;
    std::string_view envelope; ///< The sections before the body.
    std::string_view text;     ///< To be searched.
    std::string_view rest;

    Result<Message> message() const;
    /// Whether `searchTextOf` it has this case-folded text.
    bool contains(std::string_view wanted) const;
};

/// Letters that follow each other, in columns, so that listing, filtering and searching each read
/// only what they need.
template<typename Bytes>
struct BlockColumns
{
    Bytes entries;
    Bytes causes;
    Bytes envelopes;
    Bytes texts;
    Bytes rests;
};

/// It refers to the columns' bytes.
struct Block
{
    std::vector<CachedLetter> letters; ///< Rising.
    std::vector<Cause> causes;

    static Block of(const BlockColumns<std::string_view> &columns);
};

/// Gathers letters in rising order. The same letters give the same bytes.
class BlockDraft
{
public:
    /// It may take the letter's body.
    void add(Message &letter);
    void add(const CachedLetter &letter, const Cause &cause);

    const BlockColumns<std::string> &columns() const { return m_columns; }
    std::int64_t count() const { return m_count; }
    std::int64_t first() const { return m_first; }
    std::int64_t last() const { return m_last; }
    std::size_t bytes() const;
    std::int64_t digest() const;

private:
    std::uint16_t numberOf(const Cause &cause);
    std::uint16_t numberOfCauseOf(const Message &letter);
    void append(const CachedLetter &letter);

    BlockColumns<std::string> m_columns;
    std::map<Cause, std::uint16_t> m_causes;
    std::map<Cause, std::uint16_t> m_unmasked; ///< By descriptions whose digits are all 0.
    std::int64_t m_count = 0;
    std::int64_t m_first = 0;
    std::int64_t m_last = 0;
};

} // namespace weir::deadletters
