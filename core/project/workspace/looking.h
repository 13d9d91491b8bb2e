#pragma once

#include "core/message/message.h"
#include "core/project/workspace/workspace.h"

// Looking at a bus, which consumes nothing. Each call blocks, so use a worker thread.
namespace weir::workspace {

Result<std::vector<dialect::EntityStatus>> readEntities(const Workspace &workspace,
                                                        const std::stop_token &stop);

/// Visits up to `limit` messages in order, or until `visit` gives false. After a lost connection
/// it goes on where it was. On a bus without a safe peek this is a scan. If it goes from the
/// start to the end and sees fewer than the bus counts, it fails with TooLarge, as a partial scan.
Result<> peek(const Workspace &workspace, const std::string &address, std::int64_t limit,
              const std::function<bool(Message &)> &visit, const std::stop_token &stop,
              std::int64_t fromSequence = 0, bus::Purpose purpose = bus::Purpose::Looking);

struct Description
{
    dialect::EntityStatus status;
    /// Its status and settings, for people.
    std::vector<std::pair<std::string, std::string>> facts;
    std::vector<dialect::Rule> rules;
};
Result<Description> describe(const Workspace &workspace, const std::string &path,
                             const std::stop_token &stop);

} // namespace weir::workspace
