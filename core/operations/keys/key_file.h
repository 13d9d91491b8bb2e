#pragma once

#include "core/engine/dedupe/evidence.h"
#include "core/engine/dedupe/key_browser.h"

// A stage's keys as JSON Lines: a header, a line for each key, and a last line, which shows that
// none is missing.
namespace weir::keys {

struct KeyFileHeader
{
    std::string bus; ///< Its identity.
    std::string stage;
    std::string comparison;
    std::optional<std::uint64_t> seed; ///< Empty if the digests are of another comparison.
    std::string store;
    Timestamp exported;
    std::optional<dedupe::Evidence> evidence;
};

// Each ends in a line feed.
std::string lineOf(const KeyFileHeader &header);
std::string lineOf(const dedupe::StoredKey &key);
std::string lastLine(std::int64_t keys);

/// Streams the keys, until the end or the first error.
Result<KeyFileHeader> readKeyFile(const std::string &path, const dedupe::KeyVisitor &visit);

} // namespace weir::keys
