#pragma once

#include "core/engine/team/engine_report.h"

#include <stop_token>

namespace weir::workspace {
class Workspace;
}

namespace weir::team {

constexpr const char *steerVerb = "steer";

/// A change to one stage, on every engine that runs it.
struct Steering
{
    std::string stage;
    std::optional<bool> paused;
    std::optional<int> concurrency; ///< Until the engine starts again or reloads.

    template<typename Fields>
    void read(Fields &field)
    {
        field("stage", stage);
        field("paused", paused);
        field("concurrency", concurrency);
    }
};

struct SteeringAnswer
{
    EngineReport engine;
    Result<> outcome;

    /// Empty if it agreed. For beside the engine's name, so without "user@host says:".
    std::string reason() const;
};

/// Fails if no engine runs the stage. The caller has checked a production profile's typed name.
Result<std::vector<SteeringAnswer>> steer(const workspace::Workspace &workspace,
                                          const Steering &steering, const std::stop_token &stop);

// Those of a data folder, on the workspace's bus.
Result<std::vector<Pause>> loadPauses(const workspace::Workspace &workspace);
Result<> savePauses(const workspace::Workspace &workspace, const std::vector<Pause> &pauses);
/// For when no engine can be told. Gives whether the data folder had that stage paused.
Result<bool> liftSavedPause(const workspace::Workspace &workspace, const std::string &stage);

} // namespace weir::team
