#include "core/engine/dedupe/census.h"

namespace weir::dedupe {

Result<Census> Census::take(StateStore &store, const Snapshot &snapshot)
{
    Census census;
    const std::int64_t stride = snapshot.size / 200 + 1;
    const std::uint32_t tag = FeedMark::tagOf(snapshot.id);
    WEIR_TRY(store.forEachKey(snapshot.process, [&](std::string_view id, const KeyState &state) {
        if (state.snapshotTag == tag && census.rows++ % stride == 0)
            census.sample.push_back({snapshot.process, std::string(id)});
        census.keys += state.isDeleted() ? 0 : 1;
        if (isAbsent(state, snapshot.start, tag) && !(state.isDeleted() && state.confirmed))
            (state.isDeleted() ? census.unconfirmed : census.gone).emplace_back(id);
    }));
    return census;
}

} // namespace weir::dedupe
