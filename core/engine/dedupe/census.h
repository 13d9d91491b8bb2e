#pragma once

#include "core/engine/dedupe/state_store.h"

namespace weir::dedupe {

/// A process's keys, held against a snapshot.
struct Census
{
    std::int64_t rows = 0; ///< The keys that it has brought. It is whole if that is its size.
    std::int64_t keys = 0; ///< All that are not deleted.
    std::vector<std::string> gone;
    std::vector<std::string> unconfirmed; ///< Deleted, but perhaps not at the backend.
    std::vector<Key> sample;              ///< Of its rows, from all over.

    static Result<Census> take(StateStore &store, const Snapshot &snapshot);
};

} // namespace weir::dedupe
