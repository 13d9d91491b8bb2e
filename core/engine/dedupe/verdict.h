#pragma once

#include "core/bus/dialect/broker_fields.h"
#include "core/support/digest.h"

namespace weir::dedupe {

enum class Verdict { New, Changed, Duplicate, Stale, DeadLettered };

inline bool goesOutAsChanged(Verdict verdict)
{
    return verdict == Verdict::New || verdict == Verdict::Changed;
}

/// Stands for the content of a key that is gone, under every comparison and seed.
inline Digest deletedContent()
{
    Digest digest;
    digest.bytes.fill('\xFF');
    return digest;
}

/// What is stored about the newest message judged for a key.
struct KeyState
{
    dialect::Position position;
    /// All zeros once the key is forgotten. Its position stays, so that an older message that
    /// comes back is still stale.
    Digest content;
    bool confirmed = false; ///< The content is known to have reached the bus as a change.
    std::int64_t bodyRow = 0;

    std::uint32_t snapshotTag = 0; ///< Of the last snapshot that had it.
    bool isFirst = false;          ///< It was new, and no content of it has been confirmed since.

    bool isDeleted() const { return content == deletedContent(); }
    bool isForgotten() const { return content == Digest(); }
    /// Never without a position, which is how a key that was never seen looks.
    KeyState forgotten() const { return {std::max(position, dialect::Position{0, 1})}; }
};

/// Whether a whole snapshot with that start and tag shows that the key is gone. A key with a
/// message since then is not.
bool isAbsent(const KeyState &state, dialect::Position start, std::uint32_t tag);

/// Judges a message and updates its key's state, which starts as a default one. These are the
/// rules of docs/guarantees.md; every shortcut through them loses a change.
Verdict judge(KeyState &state, dialect::Position position, const Digest &content,
              bool forwardedInThisBatch);

} // namespace weir::dedupe
