#include "core/engine/dedupe/verdict.h"

namespace weir::dedupe {

bool isAbsent(const KeyState &state, dialect::Position start, std::uint32_t tag)
{
    if (state.isForgotten() || state.snapshotTag == tag || start == dialect::Position())
        return false;
    return state.isDeleted() ? state.position <= start : state.position < start;
}

Verdict judge(KeyState &state, dialect::Position position, const Digest &content,
              bool forwardedInThisBatch)
{
    if (position < state.position)
        return Verdict::Stale;
    state.position = position;
    if (content == state.content && (state.confirmed || forwardedInThisBatch))
        return Verdict::Duplicate;

    const bool isNew = (state.isForgotten() || state.isDeleted()) && content != deletedContent();
    const Verdict verdict = isNew ? Verdict::New : Verdict::Changed;
    state.isFirst = state.isFirst || isNew;
    state.content = content;
    state.confirmed = false;
    return verdict;
}

} // namespace weir::dedupe
