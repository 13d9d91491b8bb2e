#include "core/engine/dedupe/state_store.h"

#include "core/engine/dedupe/envelope.h"

namespace weir::dedupe {
namespace {

Case::News newsOf(const Case &judged, const KeyState &before, bool isRepeat)
{
    using News = Case::News;
    if (judged.content == before.content)
        return isRepeat || judged.deletes ? News::Nothing : News::Unchanged;
    return judged.deletes                               ? News::Deleted
           : before.isForgotten() || before.isDeleted() ? News::New
                                                        : News::Changed;
}

} // namespace

void Case::judgeAgainst(KeyState &state, bool forwardedInThisBatch)
{
    const KeyState before = state;
    const std::uint32_t tag = feed.isSnapshot ? FeedMark::tagOf(feed.id) : 0;
    const bool isTagged = tag != 0 && tag == before.snapshotTag;
    if (turn) {
        const bool isSentAgain = !state.confirmed && !forwardedInThisBatch && !isRedelivered;
        position.sequence =
            turn->following({state.position.sequence}, content != state.content || isSentAgain)
                .packed;
    }
    if (!mayBeStale) {
        // Or a redelivery would shield the key from a snapshot that began in between.
        if (isTagged && content == before.content)
            position.enqueuedMs = before.position.enqueuedMs;
        state.position = position;
    }
    verdict = isAbsence && !isAbsent(state, position, tag)
                  ? Verdict::Stale
                  : judge(state, position, content, forwardedInThisBatch);
    confirms = goesOutAsChanged(verdict);
    news = News::Nothing;
    if (verdict == Verdict::Stale)
        return;

    const bool isSameMessage = mayBeStale
                                   ? position == before.position
                                   : isRedelivered && position.sequence == before.position.sequence;
    news = newsOf(*this, before, isTagged || isSameMessage);
    isFirst = verdict == Verdict::New || (before.isFirst && !forwardedInThisBatch);
    followsKnown = before.confirmed || forwardedInThisBatch;
    if (tag != 0 && !deletes)
        state.snapshotTag = tag;
}

// A key that has been in no snapshot may be from before envelopes were kept.
std::optional<std::string> Case::envelopeAfter(const KeyState &before) const
{
    if (!input || deletes
        || (content == before.content && (before.snapshotTag != 0 || !feed.isSnapshot)))
        return std::nullopt;
    return envelopeOf(*input);
}

} // namespace weir::dedupe
