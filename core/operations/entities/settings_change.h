#pragma once

#include "core/bus/dialect/entity.h"
#include "core/operations/deadletters/history/changes.h"
#include "core/support/result.h"

#include <map>
#include <stop_token>

namespace weir::workspace {
class Workspace;
}

namespace weir::entities {

struct SettingsChange
{
    dialect::EntitySettings from;
    dialect::EntitySettings to;
    std::vector<std::string> lines; ///< "Lock: 30 seconds (was 1 minute)", for each that differs.
    std::vector<std::string> cautions; ///< What else it brings about, a sentence each.
};

/// Only reads. The values are under the keys of the project file.
Result<SettingsChange> planChange(const workspace::Workspace &workspace, const std::string &path,
                                  const std::map<std::string, std::string> &values,
                                  const std::stop_token &stop);
/// Records it in the history, and fails if the bus has not taken all of it.
Result<> applyChange(const workspace::Workspace &workspace, const SettingsChange &change,
                     const std::string &confirmation, const std::stop_token &stop,
                     const deadletters::Remark &remark = {});

} // namespace weir::entities
