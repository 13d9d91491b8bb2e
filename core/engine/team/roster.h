#pragma once

#include "core/engine/team/channel.h"
#include "core/engine/team/engine_report.h"

namespace weir::team {

/// The engines on a bus, as their heartbeats show them. It needs only the right to listen. Owned by
/// its channel's thread.
class Roster
{
public:
    explicit Roster(Channel &channel) : m_channel(channel) {}

    /// Reads what has come. Blocks.
    Result<> update();
    /// For a single look. One that seems silent may only have a slow clock, so it waits for that
    /// one.
    Result<> settle();
    /// Also those that ran in that time. Once is enough.
    Result<> recallEarlier(Milliseconds lookBack = std::chrono::hours(24));
    /// The oldest first. One that has been started again is left out.
    std::vector<EngineReport> engines() const;
    /// Each look costs a credit, so a desk looks only when a heartbeat is due.
    Milliseconds untilNextHeartbeat() const;

private:
    struct Known
    {
        EngineReport report;
        SteadyClock::time_point heardAt;
    };

    void take(const Note &note, bool isFresh);

    Channel &m_channel;
    std::map<std::string, Known> m_known;
    std::optional<SteadyClock::time_point> m_updatedAt;
};

/// One look, on a connection of its own.
Result<std::vector<EngineReport>> readEngines(const workspace::Workspace &workspace,
                                              const std::stop_token &stop);

/// Adds the stages that it lacks, with their entities, up to a bound.
void addOutline(project::Project &all, const project::Project &outline);
/// The stages of all that run, each once, with their entities.
project::Project outlineOf(const std::vector<EngineReport> &engines);

// The kinds of note.
constexpr const char *heartbeatKind = "heartbeat";
/// In the history, at a start, once an hour and at a stop. It is a heartbeat too.
constexpr const char *engineEventKind = "engine";

} // namespace weir::team
