#include "core/engine/dedupe/verdict.h"

namespace weir::dedupe {

Verdict judge(KeyState &state, dialect::Position position, const Digest &content,
              bool forwardedInThisBatch)
{
    if (position < state.position)
        return Verdict::Stale;
    state.position = position;
    if (content == state.content && (state.confirmed || forwardedInThisBatch))
        return Verdict::Duplicate;

    const Verdict verdict = state.isForgotten() ? Verdict::New : Verdict::Changed;
    state.content = content;
    state.confirmed = false;
    return verdict;
}

} // namespace weir::dedupe
