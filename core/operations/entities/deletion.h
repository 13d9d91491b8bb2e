#pragma once

#include "core/bus/dialect/entity.h"
#include "core/operations/deadletters/history/changes.h"
#include "core/support/result.h"

#include <stop_token>

namespace weir::bus {
class Catalog;
}
namespace weir::workspace {
class Workspace;
}

namespace weir::entities {

/// Only reads. Fails if the entity cannot be deleted without a loss.
Result<dialect::EntityStatus> planDeletion(const workspace::Workspace &workspace,
                                           const std::string &path, const std::stop_token &stop);
/// Saves its definition, takes its messages out in jobs that can be restored, and deletes it once
/// it is empty. `typedName` must be its path. Gives the file with the definition.
Result<std::string> deleteEntity(const workspace::Workspace &workspace, const std::string &path,
                                 const std::string &typedName, const std::stop_token &stop,
                                 const deadletters::Remark &remark = {});
/// The same through this catalog, which must not heed the stop: that would leave the entity closed.
Result<std::string> deleteEntity(const workspace::Workspace &workspace, bus::Catalog &catalog,
                                 const std::string &path, const std::string &typedName,
                                 const std::stop_token &stop,
                                 const deadletters::Remark &remark = {});

} // namespace weir::entities
