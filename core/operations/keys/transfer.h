#pragma once

#include "core/engine/dedupe/keys/stage_state.h"

// Moves dedupe state between stores. Each call blocks, and is safe to repeat after a failure.
namespace weir::keys {

struct ImportReport
{
    std::int64_t imported = 0;
    std::int64_t kept = 0;     ///< The store's own state was as new or newer.
    std::int64_t unusable = 0; ///< Rows of a foreign table without a key or a body.
};

using Progress = std::function<void(std::int64_t keys)>;

struct Transfer
{
    StageState state;
    Progress progress;
    std::stop_token stop;

    /// Gives the number of keys.
    Result<std::int64_t> exportTo(const std::string &path) const;

    /// What to do with the keys of another bus or stage.
    enum class Foreign { Refuse, Accept };
    /// It checks the whole file before it changes anything.
    Result<ImportReport> importFrom(const std::string &path, Foreign foreign) const;

    /// From a table whose PartitionKey is the process, whose RowKey is the key, and whose JsonText
    /// is the body last forwarded. It fills in only keys that no message has reached yet.
    Result<ImportReport> seedFrom(const std::string &table,
                                  const std::string &connectionVariable) const;
};

} // namespace weir::keys
