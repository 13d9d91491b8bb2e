#include "core/engine/dedupe/state_store.h"

namespace weir::dedupe {

void Case::judgeAgainst(KeyState &state, bool forwardedInThisBatch)
{
    if (turn) {
        const bool isSentAgain = !state.confirmed && !forwardedInThisBatch && !isRedelivered;
        position.sequence =
            turn->following({state.position.sequence}, content != state.content || isSentAgain)
                .packed;
    }
    if (!mayBeStale)
        state.position = position;
    verdict = judge(state, position, content, forwardedInThisBatch);
    confirms = goesOutAsChanged(verdict);
}

} // namespace weir::dedupe
