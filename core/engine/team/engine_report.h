#pragma once

#include "core/engine/metrics/alerts.h"
#include "core/project/project.h"
#include "core/support/json/node.h"

namespace weir::team {

/// Figures on a desk are this old at most, with the time that they travel.
constexpr Milliseconds heartbeatInterval{4500};
/// After so long without a heartbeat an engine is silent.
constexpr Milliseconds silenceTimeout = std::chrono::seconds(20);

/// The last word on whether a stage is paused. Engines keep it, and tell one another.
struct Pause
{
    std::string stage;
    bool isSet = false;
    std::string by;
    std::int64_t atMs = 0;

    template<typename Fields>
    void read(Fields &field)
    {
        field("stage", stage);
        field("set", isSet);
        field("by", by);
        field("at_ms", atMs);
    }
};

/// What an engine says of itself. It has no secret and nothing of a message's body.
struct EngineReport
{
    enum class State { Running, Stopped, Silent };

    std::string id; ///< New at each start of the program.
    /// The same for each start with one host, data folder and choice of stages.
    std::string place;
    std::string host;
    std::string user;
    std::string dataFolder;
    std::string version;
    Timestamp started;
    int reloads = 0; ///< The counts begin again at each.
    State state = State::Running;
    Timestamp lastHeard;
    std::int64_t ignoredNotes = 0;
    metrics::EngineSnapshot snapshot;
    /// Its stages, and the entities on their way. Of a handler it has only the name.
    project::Project outline;
    std::vector<Pause> pauses;          ///< For engines that start later.
    std::vector<metrics::Alert> alerts; ///< Those about feeds that fire.

    /// "user@host"
    std::string name() const { return user + '@' + host; }
    /// Whether it runs on this machine, from that folder.
    bool runsFrom(const std::string &folder) const;
    /// It runs, and has this stage's state at hand: the stage is its own and not standing by.
    bool holds(std::string_view stage) const;

    /// Of this process, with no stages yet.
    static EngineReport ofThisProgram(const std::string &dataFolder,
                                      const std::vector<std::string> &only);
    /// `lastHeard` is left to the reader.
    static Result<EngineReport> from(const json::Node &heartbeat);
    json::Node toHeartbeat() const;
};

/// "running", "stopped" or "silent"
const char *nameOf(EngineReport::State state);

} // namespace weir::team
