#pragma once

#include "core/engine/dedupe/comparison.h"
#include "core/operations/feeds/feed.h"

namespace weir::feeds {

/// Notices a key that comes twice. It keeps 24 bytes of each, in a table that is at most 7/8 full.
class Repeats
{
public:
    /// Each origin's file must be one of `files`.
    Repeats(const Feed &feed, const std::vector<FeedFile> &files);

    /// Gives whether to leave the record out. Fails if the feed may not have it.
    Result<bool> observe(const Origin &origin);
    std::optional<std::string> warning() const;

private:
    struct Seen
    {
        std::uint64_t key = 0; ///< 0 in a free slot.
        std::uint64_t content = 0;
        std::uint64_t file : 24 = 0;
        std::uint64_t line : 40 = 0;
    };

    std::uint64_t contentOf(const files::Record &record) const;
    Seen &slotFor(std::uint64_t key);
    void grow();

    const std::vector<FeedFile> &m_files;
    bool m_isSnapshot;
    bool m_isStrict;
    dedupe::Comparison m_comparison;
    std::uint64_t m_seed; ///< Random, so that two keys with one hash do not fail a feed every day.
    std::vector<Seen> m_slots;
    std::size_t m_used = 0;
    const FeedFile *m_file = nullptr;
    std::int64_t m_count = 0;
    std::string m_first;
};

/// The first 64 bits.
std::uint64_t shortHash(const Digest &digest);

} // namespace weir::feeds
