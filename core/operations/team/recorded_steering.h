#pragma once

#include "core/engine/team/steering.h"

namespace weir::team {

/// Told if other desks cannot learn of a change.
using SharingWarning = std::function<void(const std::string &)>;

/// "Pause the stage dedupe"
std::string describe(const Steering &steering);

/// As `steer`. The change goes into the history with the operator's note, unless every engine
/// refused it.
Result<std::vector<SteeringAnswer>> steerAndRecord(const workspace::Workspace &workspace,
                                                   const Steering &steering,
                                                   const std::string &note,
                                                   const std::stop_token &stop,
                                                   const SharingWarning &warn = {});
/// As `liftSavedPause`, and a pause that was lifted goes into the history.
Result<bool> liftAndRecord(const workspace::Workspace &workspace, const std::string &stage,
                           const std::string &note, const SharingWarning &warn);

} // namespace weir::team
