#pragma once

#include "core/message/message.h"
#include "core/workspace/workspace.h"

// Looking at a bus, which locks and consumes nothing. Each call blocks, so use a worker thread.
namespace weir::workspace {

Result<std::vector<dialect::EntityStatus>> readEntities(const Workspace &workspace,
                                                        const std::stop_token &stop);

/// Visits up to `limit` messages in order, or until `visit` gives false. After a lost connection
/// it goes on where it was.
Result<> peek(const Workspace &workspace, const std::string &address, std::int64_t limit,
              const std::function<bool(Message &)> &visit, const std::stop_token &stop,
              std::int64_t fromSequence = 0);

} // namespace weir::workspace
