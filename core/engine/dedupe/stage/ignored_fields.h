#pragma once

#include "core/engine/dedupe/comparison.h"
#include "core/engine/stage/stage.h"

namespace weir::engine {

/// Notices an `ignore` pointer that matches nothing, which makes every row change each day.
/// One thread at a time.
class IgnoredFields
{
public:
    explicit IgnoredFields(const dedupe::Comparison &comparison)
        : m_comparison(comparison), m_matched(comparison.ignored().size())
    {}

    /// The comparison's digest.
    Digest digestOf(const Message::Body &body, std::uint64_t seed);
    /// Warns of those that no body so far has had, and takes back what has since been matched.
    void report(StageContext &context);

private:
    const dedupe::Comparison &m_comparison;
    std::vector<bool> m_matched;
    std::string m_firstBody;
    bool m_hasNews = false;
};

} // namespace weir::engine
