#pragma once

#include "core/operations/feeds/feed.h"

#include <unordered_set>

namespace weir::feeds {

/// Notices what is allowed in a feed, but often comes from a wrong key field.
class Oddities
{
public:
    void observe(const Origin &origin);
    std::vector<std::string> warnings() const;

private:
    const FeedFile *m_file = nullptr;
    std::unordered_set<std::size_t> m_keysOfFile; ///< Hashes.
    std::int64_t m_repeats = 0;
    std::string m_firstRepeat;
    std::string m_firstTitle;
};

} // namespace weir::feeds
